package coretools

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/runtime/files"
)

// maxIgnoreFile is git's own limit. A larger file has no rules.
const maxIgnoreFile = 100 << 20

// ignoreRule is a line of the .gitignore in dir.
type ignoreRule struct {
	dir     string
	pattern *regexp.Regexp
	// An anchored pattern is for the path below dir, and any other for the last name of a path.
	anchored, negated, foldersOnly bool
}

// A token of a pattern is an escaped character, a set, a run of stars or any other character.
var globToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\\.|\[[!^]?\]?(?:\[:[a-z]*:\]|\\.|[^\]\\])*\]|\*+|.`)
})

func parseIgnore(dir, text string) (rules []ignoreRule) {
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		if strings.HasPrefix(line, "#") {
			continue
		}
		rule := ignoreRule{dir: dir}
		line, rule.negated = strings.CutPrefix(line, "!")
		tokens := globToken().FindAllString(line, -1)
		for len(tokens) > 0 && tokens[len(tokens)-1] == " " {
			tokens = tokens[:len(tokens)-1]
		}
		line, rule.foldersOnly = strings.CutSuffix(strings.Join(tokens, ""), "/")
		rule.anchored = strings.Contains(line, "/")
		rule.pattern = compileGlob(globToken().FindAllString(strings.TrimPrefix(line, "/"), -1))
		if rule.pattern != nil {
			rules = append(rules, rule)
		}
	}
	return rules
}

// compileGlob returns nil for a pattern that git never matches, such as one with an open bracket.
func compileGlob(tokens []string) *regexp.Regexp {
	var source strings.Builder
	for i := 0; i < len(tokens); i++ {
		token, last := tokens[i], i == len(tokens)-1
		crossesFolders := strings.HasPrefix(token, "**") && (i == 0 || tokens[i-1] == "/")
		switch {
		case token == "[" || token == `\`:
			return nil
		case crossesFolders && last:
			source.WriteString(".+")
		case crossesFolders && tokens[i+1] == "/":
			source.WriteString("(?:.*/)?")
			i++
		case token[0] == '*':
			source.WriteString("[^/]*")
		case token == "?":
			source.WriteString("[^/]")
		case token[0] == '[':
			source.WriteString(characterSet(token))
		default:
			source.WriteString(regexp.QuoteMeta(strings.TrimPrefix(token, `\`)))
		}
	}
	pattern, _ := regexp.Compile("(?s)^" + source.String() + "$")
	return pattern
}

// characterSet translates a set such as [!a-c[:digit:]]. Only a set's opposite would match a slash by itself.
func characterSet(set string) string {
	set = escapedLetter().ReplaceAllString(set, "$1$2")
	if set[1] == '!' || set[1] == '^' {
		return "[^" + set[2:len(set)-1] + `\/]`
	}
	return set
}

// escapedLetter finds what is a plain letter to git, and a class such as \d in a regular expression.
var escapedLetter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\\\\)|\\([[:alnum:]])`) })

func rulesIn(dir string, names ...string) (rules []ignoreRule) {
	for _, name := range names {
		text, _ := files.ReadText(filepath.Join(dir, name), maxIgnoreFile) // most folders have none
		rules = append(rules, parseIgnore(dir, string(text))...)
	}
	return rules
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
		rules = append(rulesIn(dir, ".gitignore"), rules...)
	}
}

func isIgnored(rules []ignoreRule, file string, isDir bool) bool {
	name := filepath.Base(file)
	for _, rule := range slices.Backward(rules) {
		subject := name
		if rule.anchored {
			subject = strings.TrimPrefix(filepath.ToSlash(file[len(rule.dir):]), "/")
		}
		if (isDir || !rule.foldersOnly) && rule.pattern.MatchString(subject) {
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
		rules = append(rules, rulesIn(dir, ".gitignore", ".ignore", ".fdignore")...)
	}
	return isIgnored(rules, file, isDir)
}
