package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/runtime/files"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pi"
	"github.com/pikit-dev/pikit/runtime/pi/internal/skills"
	"github.com/pikit-dev/pikit/runtime/pi/plugin"
)

const (
	skillPrefix = "skill:"
	// longestFirstLine bounds a description that is taken from a template's text.
	longestFirstLine = 60
)

// Resources are the skills and the prompt templates. Of two with one name, the first stays.
type Resources struct {
	Skills    []stubs.Skill
	Templates []Template
	// Lenient takes a Markdown file for a skill even if its front matter has no description.
	Lenient bool
	Warn    func(string)
}

// Template is a text that a command stands for.
type Template struct {
	stubs.CommandInfo
	Text string
}

// Clone returns resources that can grow apart from r.
func (r Resources) Clone() Resources {
	r.Skills, r.Templates = slices.Clip(r.Skills), slices.Clip(r.Templates)
	return r
}

func located(source stubs.SourceInfo, path string) *stubs.SourceInfo {
	source.Path, source.Origin, source.Scope = path, "top-level", cmp.Or(source.Scope, "temporary")
	source.BaseDir = cmp.Or(source.BaseDir, filepath.Dir(path))
	return &source
}

func readDocument(path string) (skills.Document, error) {
	data, err := files.ReadText(path, MaxFileBytes)
	if err != nil {
		return skills.Document{}, err
	}
	return skills.Parse(path, string(data))
}

// AddSkills adds the skill at path, or those in a folder by the rules of a package's pi.skills.
func (r *Resources) AddSkills(path string, source stubs.SourceInfo) {
	found, err := skillFiles(path)
	for _, file := range found {
		skill, unread := plugin.ReadSkill(file)
		document, _ := readDocument(file)
		switch {
		case unread != nil:
			err = errors.Join(err, unread)
		case r.Lenient || strings.TrimSpace(document.Description) != "":
			r.AddSkill(skill, source)
		case filepath.Base(file) == "SKILL.md":
			err = errors.Join(err, fmt.Errorf("%s has no description", file))
		}
	}
	if err != nil {
		r.Warn("A skill is left out: " + err.Error())
	}
}

// AddSkill adds a skill that has been read.
func (r *Resources) AddSkill(skill plugin.Skill, source stubs.SourceInfo) {
	i := slices.IndexFunc(r.Skills, func(other stubs.Skill) bool { return other.Name == skill.Name })
	if i < 0 {
		r.Skills = append(r.Skills, stubs.Skill{
			Name: skill.Name, Description: skill.Description, FilePath: skill.Path, BaseDir: filepath.Dir(skill.Path),
			SourceInfo: located(source, skill.Path), DisableModelInvocation: skill.Hidden,
		})
	} else if holder := r.Skills[i].FilePath; files.RealPath(holder) != files.RealPath(skill.Path) {
		r.Warn(fmt.Sprintf("The skill %s is left out, since %s has its name.", skill.Path, holder))
	}
}

func skillFiles(path string) (found []string, err error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return []string{path}, nil
	}
	search := skills.Search{List: listFolder}
	found, err = search.In(filepath.ToSlash(path))
	for i, file := range found {
		found[i] = filepath.FromSlash(file)
	}
	if errors.Is(err, skills.ErrTooManyFolders) {
		err = fmt.Errorf("%s %w", path, err)
	}
	slices.Sort(found)
	return found, err
}

// listFolder follows links. The search's limit ends a circle of them.
func listFolder(folder string) (names, folders []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(folder, entry.Name())); err == nil && info.IsDir() {
			folders = append(folders, entry.Name())
		} else if err == nil {
			names = append(names, entry.Name())
		}
	}
	return names, folders, err
}

// AddTemplates adds the template at path, or the Markdown files that are directly in a folder.
func (r *Resources) AddTemplates(path string, source stubs.SourceInfo) {
	names, _, err := listFolder(path)
	if err != nil { // reading it as a file tells what is wrong
		path, names = filepath.Dir(path), []string{filepath.Base(path)}
	}
	for _, name := range names {
		if err == nil && !skills.IsMarkdown(name) {
			continue
		}
		file := filepath.Join(path, name)
		name = strings.TrimSuffix(name, filepath.Ext(name))
		document, err := readDocument(file)
		if err != nil {
			r.Warn("A prompt template is left out: " + err.Error())
		} else if !slices.ContainsFunc(r.Templates, func(t Template) bool { return t.Name == name }) {
			r.Templates = append(r.Templates, Template{stubs.CommandInfo{
				Name: name, Description: cmp.Or(document.Description, firstLine(document.Body)), Source: "prompt",
				SourceInfo: located(source, file),
			}, document.Body})
		}
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if short := fmt.Sprintf("%.*s", longestFirstLine, line); short != line {
		return short + "..."
	}
	return line
}

// Commands lists the templates and then the skills.
func (r Resources) Commands() (commands []stubs.CommandInfo) {
	for _, t := range r.Templates {
		commands = append(commands, t.CommandInfo)
	}
	for _, s := range r.Skills {
		commands = append(commands, stubs.CommandInfo{
			Name: skillPrefix + s.Name, Description: s.Description, Source: "skill", SourceInfo: s.SourceInfo,
		})
	}
	return commands
}
