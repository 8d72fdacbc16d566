package session

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/pi/plugin"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/message"
)

const defaultOpening = "You are a coding agent. Use the tools to do what the user asks, and answer briefly."

// promptOptions is what the system prompt is built from, in the shape in which extensions read it.
func (c *conversation) promptOptions(tools []tool) *api.Object {
	var names []string
	var skills []*api.Object
	snippets, guidelines, none := &api.Object{}, &api.Object{}, []string{}
	for _, t := range tools {
		names = append(names, t.Name)
		if t.PromptSnippet != "" {
			snippets.Set(t.Name, t.PromptSnippet)
		}
		guidelines.Set(t.Name, api.MustEncode(t.PromptGuidelines))
	}
	var known []plugin.Skill
	c.locked(func() { known = c.skills })
	for _, skill := range known {
		skills = append(skills, api.ObjectOf("name", skill.Name, "description", skill.Description,
			"filePath", skill.Path, "baseDir", filepath.Dir(skill.Path), "disableModelInvocation", skill.Hidden))
	}
	options := api.ObjectOf("cwd", c.options.Cwd, "selectedTools", names, "hiddenTools", none, "toolSnippets", snippets,
		"toolGuidelines", guidelines,
		"promptGuidelines", none, "appendSystemPrompt", "", "sections", &api.Object{}, "contextFiles", none,
		"skills", skills)
	if c.options.SystemPrompt != "" {
		options.Set("customPrompt", c.options.SystemPrompt)
	}
	return options
}

// renderPrompt builds the system prompt from options, which extensions may have edited.
func renderPrompt(options *api.Object) string {
	var snippets, guidelines, skills []api.Value
	for _, selected := range options.List("selectedTools") {
		name, _ := selected.(string)
		if snippet := options.Object("toolSnippets").Text(name); snippet != "" {
			snippets = append(snippets, name+": "+snippet)
		}
		guidelines = append(guidelines, options.Object("toolGuidelines").List(name)...)
	}
	for _, skill := range message.Objects(options.List("skills")) {
		if api.Truthy(skill.Get("disableModelInvocation")) {
			continue
		}
		skills = append(skills,
			fmt.Sprintf("%s (%s): %s", skill.Text("name"), skill.Text("filePath"), skill.Text("description")))
	}
	parts := []string{
		cmp.Or(options.Text("customPrompt"), defaultOpening),
		bulleted("Tools:", snippets),
		bulleted("Guidelines:", append(guidelines, options.List("promptGuidelines")...)),
		bulleted("Skills. When one fits the task, read its file first; paths in it are relative to that file:", skills),
		options.Text("appendSystemPrompt"),
	}
	for _, file := range message.Objects(options.List("contextFiles")) {
		parts = append(parts, file.Text("path")+":\n"+file.Text("content"))
	}
	for name := range options.Object("sections").All() {
		parts = append(parts, options.Object("sections").Text(name))
	}
	parts = slices.DeleteFunc(append(parts, "Working directory: "+options.Text("cwd")),
		func(part string) bool { return part == "" })
	return cmp.Or(options.Text("forceSystemPrompt"), strings.Join(parts, "\n\n"))
}

// bulleted lists each text once, and gives "" for none.
func bulleted(title string, items []api.Value) string {
	lines := []string{title}
	for _, item := range items {
		if text, ok := item.(string); ok && !slices.Contains(lines, text) {
			lines = append(lines, text)
		}
	}
	if len(lines) == 1 {
		return ""
	}
	return strings.Join(lines, "\n- ")
}
