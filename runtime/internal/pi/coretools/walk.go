package coretools

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pikit-dev/pikit/api"
)

// ignoreRule is a line of the .gitignore in dir. Its glob is relative to dir.
type ignoreRule struct {
	dir, glob            string
	negated, foldersOnly bool
}

func parseIgnore(dir, text string) (rules []ignoreRule) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if line = strings.TrimRight(line, " \r\n"); line == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{dir: dir}
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.foldersOnly = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		} else if strings.HasSuffix(line, "/**") { // what is inside, and not the folder itself
			line += "/*"
		}
		rule.glob = strings.TrimPrefix(line, "/")
		rules = append(rules, rule)
	}
	return rules
}

func rulesIn(dir string) []ignoreRule {
	text, _ := os.ReadFile(filepath.Join(dir, ".gitignore")) // most folders have none
	return parseIgnore(dir, string(text))
}

// rulesAbove gathers the rules between dir and the top of its repository, if it is in one.
func rulesAbove(dir string) (rules []ignoreRule) {
	for {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return rules
		} else if dir == filepath.Dir(dir) {
			return nil
		}
		dir = filepath.Dir(dir)
		rules = append(rulesIn(dir), rules...)
	}
}

func isIgnored(rules []ignoreRule, file string, isDir bool) bool {
	for _, rule := range slices.Backward(rules) {
		relative := strings.TrimPrefix(filepath.ToSlash(file[len(rule.dir):]), "/")
		if matched, _ := doublestar.Match(rule.glob, relative); matched && (isDir || !rule.foldersOnly) { // git skips a broken rule too
			return !rule.negated
		}
	}
	return false
}

// Ignored reports whether a .gitignore, .ignore or .fdignore in one of folders
// excludes file. They are its parents, outermost first.
func Ignored(folders []string, file string, isDir bool) bool {
	var rules []ignoreRule
	for _, dir := range folders {
		for _, name := range []string{".gitignore", ".ignore", ".fdignore"} {
			text, _ := os.ReadFile(filepath.Join(dir, name)) // most folders have none
			rules = append(rules, parseIgnore(dir, string(text))...)
		}
	}
	return isIgnored(rules, file, isDir)
}

// walk visits what is below root and not ignored by git, by name, until visit returns false.
// It follows no links, and passes over folders that it cannot read.
func walk(ctx context.Context, root string, visit func(relative string, entry fs.DirEntry) bool) error {
	if _, err := os.ReadDir(root); err != nil {
		return coded(err)
	}
	var descend func(dir, relative string, rules []ignoreRule) bool
	descend = func(dir, relative string, rules []ignoreRule) bool {
		rules = slices.Concat(rules, rulesIn(dir))
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			file, name := filepath.Join(dir, entry.Name()), path.Join(relative, entry.Name())
			if entry.Name() == ".git" || isIgnored(rules, file, entry.IsDir()) {
				continue
			} else if ctx.Err() != nil || !visit(name, entry) || entry.IsDir() && !descend(file, name, rules) {
				return false
			}
		}
		return true
	}
	if descend(root, "", rulesAbove(root)); ctx.Err() != nil {
		return ErrInterrupted
	}
	return nil
}

// globMatcher matches relative paths. A pattern with no slash is for a name at any depth.
func globMatcher(pattern string) (func(relative string) bool, error) {
	if !doublestar.ValidatePattern(pattern) {
		return nil, api.Errorf("", "%q is not a valid glob", pattern)
	} else if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	pattern = strings.TrimPrefix(pattern, "./")
	return func(relative string) bool { return doublestar.MatchUnvalidated(pattern, relative) }, nil
}

// Glob implements [Files].
func (Local) Glob(ctx context.Context, dir, pattern string, limit int) (found []string, err error) {
	matches, err := globMatcher(pattern)
	if err != nil {
		return nil, err
	}
	err = walk(ctx, dir, func(relative string, entry fs.DirEntry) bool {
		if matches(relative) {
			if entry.IsDir() {
				relative += "/"
			}
			found = append(found, relative)
		}
		return len(found) < limit
	})
	return found, err
}
