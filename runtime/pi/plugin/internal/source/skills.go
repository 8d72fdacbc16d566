package source

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path"
	"slices"
	"strings"
)

// MaxSkills bounds both the declarations of a package and the documents that they name.
const MaxSkills = 32

const (
	maxSkillFolders = 256
	skillFile       = "SKILL.md"
)

// SkillID is the stable id of the skill at a package-relative path.
func SkillID(relative string) string {
	sum := sha256.Sum256([]byte(relative))
	return "skill-" + hex.EncodeToString(sum[:8])
}

// IsMarkdown reports whether a file's name is one that can hold a skill.
func IsMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

// skillSearch looks among the files that will be copied, so it meets no link and no credential.
type skillSearch struct {
	*Package
	found  map[string]bool
	visits int
}

func (p *Package) findSkills(declared []string) error {
	if len(declared) > MaxSkills {
		return refuse("pi.skills has %d paths, and the limit is %d", len(declared), MaxSkills)
	}
	search := skillSearch{Package: p, found: map[string]bool{}}
	for _, entry := range declared {
		switch clean, err := contribution("pi.skills", entry); {
		case err != nil:
			return err
		case clean == "." || slices.Contains(p.folders, clean):
			if err := search.visit(clean, true); err != nil {
				return err
			}
		case !p.Has(clean):
			return refuse("the pi.skills path %q does not exist", entry)
		case !IsMarkdown(clean):
			return refuse("the pi.skills path %q is neither a Markdown file nor a folder", entry)
		default:
			search.found[clean] = true
		}
	}
	if len(search.found) > MaxSkills {
		return refuse("pi.skills leads to %d skills, and the limit is %d", len(search.found), MaxSkills)
	}
	p.Skills = slices.Sorted(maps.Keys(search.found))
	return nil
}

func (s *skillSearch) visit(folder string, declared bool) error {
	s.visits++
	if s.visits > maxSkillFolders {
		return refuse("pi.skills leads through more than %d folders", maxSkillFolders)
	} else if own := path.Join(folder, skillFile); s.Has(own) {
		s.found[own] = true
		return nil
	}
	isChild := func(entry string) bool { return path.Dir(entry) == folder && !strings.HasPrefix(path.Base(entry), ".") }
	for _, file := range s.files {
		if declared && isChild(file) && IsMarkdown(file) {
			s.found[file] = true
		}
	}
	for _, child := range s.folders {
		if isChild(child) {
			if err := s.visit(child, false); err != nil {
				return err
			}
		}
	}
	return nil
}
