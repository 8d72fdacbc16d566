// Package config reads pi's configuration: settings, models, and the resources of the agent folder and the project.
package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/files"
	"github.com/pikit-dev/pikit/runtime/internal/js/loader"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pi"
)

const (
	projectFolder = ".pi"
	// MaxFileBytes bounds each file that is read.
	MaxFileBytes = 4 << 20
)

// Options say where pi's configuration is, and which parts of it to use.
type Options struct {
	// AgentDir holds settings.json, models.json and the user's own resources. Empty is none.
	AgentDir string
	// Approve says whether the project's .pi folder is used. Nil leaves that to the handlers of
	// project_trust, and without their consent it is not.
	Approve *bool
	// These turn off the search for resources. Those that are named still load.
	NoExtensions, NoSkills, NoTemplates, NoContextFiles bool
	// Skills and Templates are more files or folders.
	Skills, Templates []string
	// SystemPrompt replaces the default one, and AppendSystemPrompt follows it. Each is a text or a file's path.
	SystemPrompt       string
	AppendSystemPrompt []string
}

// Config is all that was read for one working directory.
type Config struct {
	Settings Settings
	// RawSettings has every field of the files, known or not.
	RawSettings *api.Object
	Providers   []Provider
	// Extensions have the paths of files or folders.
	Extensions []stubs.SourceInfo
	Resources
	ContextFiles                     []stubs.ContextFile
	SystemPrompt, AppendSystemPrompt string
	// HasProjectFiles is set if the project has something that needs approval, given or not.
	HasProjectFiles bool
}

// root is the agent folder or the project's.
type root struct {
	dir, scope string
	settings   Settings
}

// LoadSettings reads only the settings, as [Load] does.
func LoadSettings(o Options, cwd string, approved bool) (Settings, error) {
	c, _, err := withSettings(o, cwd, approved)
	return c.Settings, err
}

// withSettings begins a configuration, and returns its roots too. The project's is first, since it wins.
func withSettings(o Options, cwd string, approved bool) (c *Config, roots []root, err error) {
	c = &Config{Settings: DefaultSettings(), RawSettings: &api.Object{}}
	if approved {
		roots = append(roots, root{dir: filepath.Join(cwd, projectFolder), scope: "project"})
	}
	if o.AgentDir != "" {
		roots = append(roots, root{dir: o.AgentDir, scope: "user"})
	}
	for i := range slices.Backward(roots) {
		err = errors.Join(err, c.readSettings(&roots[i]))
	}
	return c, roots, err
}

// Load reads the configuration. Nothing in the project's .pi folder counts unless approved is set.
// warn hears of resources that are left out.
func Load(o Options, cwd string, approved bool, warn func(string)) (*Config, error) {
	c, roots, err := withSettings(o, cwd, approved)
	if err != nil {
		return nil, err
	}
	c.Warn, c.HasProjectFiles = warn, hasProjectFiles(cwd)
	if o.AgentDir != "" {
		c.Providers, err = readProviders(filepath.Join(o.AgentDir, "models.json"))
	}
	for _, r := range roots {
		c.addResources(o, r)
	}
	if approved && !o.NoSkills {
		for _, dir := range sharedSkillFolders(cwd) {
			c.AddSkills(dir, stubs.SourceInfo{Source: "auto", Scope: "project", BaseDir: filepath.Dir(dir)})
		}
	}
	for _, path := range o.Skills {
		c.AddSkills(path, stubs.SourceInfo{Source: "local"})
	}
	for _, path := range o.Templates {
		c.AddTemplates(path, stubs.SourceInfo{Source: "local"})
	}
	return c, errors.Join(err, c.readPrompts(o, roots), c.readContextFiles(o, cwd))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func hasProjectFiles(cwd string) bool {
	names := []string{"settings.json", "extensions", "skills", "prompts", "SYSTEM.md", "APPEND_SYSTEM.md"}
	isThere := func(name string) bool { return exists(filepath.Join(cwd, projectFolder, name)) }
	return slices.ContainsFunc(names, isThere) || sharedSkillFolders(cwd) != nil
}

// upward lists dir and the folders above it.
func upward(dir string) []string {
	if parent := filepath.Dir(dir); parent != dir {
		return append([]string{dir}, upward(parent)...)
	}
	return []string{dir}
}

// sharedSkillFolders finds .agents/skills from cwd up to the root of its repository. The one in the
// home folder is not a project's.
func sharedSkillFolders(cwd string) (folders []string) {
	home, _ := os.UserHomeDir()
	for _, dir := range upward(cwd) {
		if folder := filepath.Join(dir, ".agents", "skills"); dir != home && exists(folder) {
			folders = append(folders, folder)
		}
		if exists(filepath.Join(dir, ".git")) {
			break
		}
	}
	return folders
}

func (c *Config) addResources(o Options, r root) {
	kinds := []struct {
		off    bool
		folder string
		listed []string
		add    func(path string, source stubs.SourceInfo)
	}{
		{o.NoExtensions, "extensions", r.settings.Extensions, c.addExtensions},
		{o.NoSkills, "skills", r.settings.Skills, c.AddSkills},
		{o.NoTemplates, "prompts", r.settings.Prompts, c.AddTemplates},
	}
	for _, kind := range kinds {
		if kind.off {
			continue
		}
		for _, path := range kind.listed {
			if strings.ContainsAny(path, "*?") || strings.IndexAny(path, "!+-") == 0 {
				c.Warn(fmt.Sprintf("The pattern %q in the settings of %s is ignored. List paths instead.", path, r.dir))
			} else {
				kind.add(Absolute(r.dir, path), stubs.SourceInfo{Source: "local", Scope: r.scope})
			}
		}
		if folder := filepath.Join(r.dir, kind.folder); exists(folder) {
			kind.add(folder, stubs.SourceInfo{Source: "auto", Scope: r.scope, BaseDir: r.dir})
		}
	}
	if len(r.settings.Packages) > 0 && !o.NoExtensions {
		c.Warn(fmt.Sprintf("The packages in the settings of %s are not loaded. Import them as plugins.", r.dir))
	}
}

func (c *Config) addExtensions(path string, source stubs.SourceInfo) {
	source.Path = path
	if source.Source != "auto" {
		c.Extensions = append(c.Extensions, source)
		return
	}
	// The folder itself is no extension, so it may be empty.
	for _, entry := range loader.Discover(path, []string{path}) {
		if entry.Path != files.RealPath(path) {
			c.Extensions = append(c.Extensions, source)
			return
		}
	}
}

// Absolute resolves a path against dir, or against the home folder if it begins with ~.
func Absolute(dir, path string) string {
	if rest, fromHome := strings.CutPrefix(path, "~/"); fromHome {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
