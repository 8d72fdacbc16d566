package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
	skillsearch "github.com/pikit-dev/pikit/runtime/pi/internal/skills"
	"github.com/pikit-dev/pikit/runtime/pi/plugin"
)

// reload loads the extensions afresh. That may have to wait for a turn's end, so they are asked for their skills before
// the next prompt.
func (c *conversation) reload(ctx context.Context, paths []string) error {
	c.locked(func() { c.discoveryDue = "reload" })
	return c.runner.Reload(ctx, paths)
}

// discoverIfDue asks the extensions for their skills, once after each load.
func (c *conversation) discoverIfDue(ctx context.Context) error {
	var reason string
	c.locked(func() { reason = c.discoveryDue })
	if reason == "" {
		return nil
	}
	resources, err := c.ask(ctx, contract.EventResourcesDiscover, api.ObjectOf("cwd", c.options.Cwd, "reason", reason))
	if err != nil {
		return err
	}
	c.recordExtensions()
	skills := slices.Clone(c.options.Skills)
	for _, listed := range resources.List("skillPaths") {
		path, _ := listed.(string)
		files, err := c.skillFiles(path)
		for _, file := range files {
			if skill, unread := plugin.ReadSkill(file); unread != nil {
				err = errors.Join(err, unread)
			} else if !slices.Contains(skills, skill) {
				skills = append(skills, skill)
			}
		}
		if err != nil {
			c.warn(ctx, "An extension's skill is left out: "+err.Error())
		}
	}
	c.locked(func() { c.skills, c.discoveryDue = skills, "" })
	options := c.promptOptions(c.tools())
	c.setSystemPrompt(renderPrompt(options))
	return c.runner.Update(ctx, wire.State{SystemPromptOptions: options})
}

// skillFiles lists the documents that a path stands for, by the rules of a package's pi.skills.
func (c *conversation) skillFiles(path string) (files []string, err error) {
	if path == "" {
		return nil, errors.New("skillPaths holds something that is not a path")
	}
	root, err := filepath.EvalSymlinks(c.absolute(path))
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{root}, err
	}
	search := skillsearch.Search{List: listFolder}
	files, err = search.In(filepath.ToSlash(root))
	for i, file := range files {
		files[i] = filepath.FromSlash(file)
	}
	if errors.Is(err, skillsearch.ErrTooManyFolders) {
		err = fmt.Errorf("%s %w", root, err)
	}
	slices.Sort(files)
	return files, err
}

func listFolder(folder string) (files, folders []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, entry.Name())
		} else {
			files = append(files, entry.Name())
		}
	}
	return files, folders, err
}

// absolute resolves an extension's path against the session's working directory.
func (s *Agent) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.options.Cwd, path)
}
