package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
)

const defaultOpening = "You are a coding agent. Use the tools to do what the user asks, and answer briefly."

// basePrompt is the system prompt before extensions change it. Each prompt starts from it again.
func (c *conversation) basePrompt() string {
	var snippets, guidelines, skills []string
	for _, t := range c.tools() {
		if t.PromptSnippet != "" {
			snippets = append(snippets, t.Name+": "+t.PromptSnippet)
		}
		for _, guideline := range t.PromptGuidelines {
			if !slices.Contains(guidelines, guideline) {
				guidelines = append(guidelines, guideline)
			}
		}
	}
	for _, skill := range c.options.Skills {
		skills = append(skills, fmt.Sprintf("%s (%s): %s", skill.Name, skill.Path, skill.Description))
	}
	sections := []string{cmp.Or(c.options.SystemPrompt, defaultOpening)}
	section := func(title string, items []string) {
		if items != nil {
			sections = append(sections, title+"\n- "+strings.Join(items, "\n- "))
		}
	}
	section("Tools:", snippets)
	section("Guidelines:", guidelines)
	section("Skills. When one fits the task, read its file first; paths in it are relative to that file:", skills)
	return strings.Join(append(sections, "Working directory: "+c.options.Cwd), "\n\n")
}

// promptOptions tells extensions what the system prompt is built from.
func (s *Session) promptOptions() *api.Object {
	var skills []*api.Object
	for _, skill := range s.options.Skills {
		skills = append(skills, api.ObjectOf("name", skill.Name, "description", skill.Description, "filePath", skill.Path))
	}
	return api.ObjectOf("cwd", s.options.Cwd, "skills", skills)
}
