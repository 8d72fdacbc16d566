// Package skills finds the Markdown files that a folder of skills holds.
package skills

import (
	"fmt"
	"path"
	"strings"
)

const (
	maxFolders = 256
	skillFile  = "SKILL.md"
)

// ErrTooManyFolders ends a search that has passed its limit.
var ErrTooManyFolders = fmt.Errorf("leads through more than %d folders", maxFolders)

// IsMarkdown reports whether a file's name is one that can hold a skill.
func IsMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

// Search looks through a limited number of folders, however many calls that takes. Paths have slashes.
type Search struct {
	// List gives the names in a folder.
	List   func(folder string) (files, folders []string, err error)
	visits int
}

// In returns a folder's own SKILL.md, or else its Markdown files and the topmost SKILL.md on each path below it.
func (s *Search) In(folder string) ([]string, error) { return s.visit(folder, true) }

func (s *Search) visit(folder string, top bool) (found []string, err error) {
	s.visits++
	if s.visits > maxFolders {
		return nil, ErrTooManyFolders
	}
	files, folders, err := s.List(folder)
	if err != nil {
		return nil, err
	}
	for _, name := range files {
		if name == skillFile {
			return []string{path.Join(folder, name)}, nil
		} else if top && IsMarkdown(name) && !isSkipped(name) {
			found = append(found, path.Join(folder, name))
		}
	}
	for _, name := range folders {
		if isSkipped(name) {
			continue
		}
		below, err := s.visit(path.Join(folder, name), false)
		found = append(found, below...)
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

func isSkipped(name string) bool { return strings.HasPrefix(name, ".") || name == "node_modules" }
