package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// pages returns the text of each page that a person wrote, by its path from the project's root.
func pages(t *testing.T) map[string]string {
	paths, _ := fs.Glob(os.DirFS("../.."), "docs/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, "README.md", "CONTRIBUTING.md") {
		text, err := os.ReadFile(filepath.Join("../..", path))
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

var (
	savedFile = regexp.MustCompile("(?s)[Ss]ave this as `([^`]+)`[^`]*```\\w+\n(.*?)```")
	// A command follows "$ ", and the lines up to the next one are what it prints.
	shownCommand = regexp.MustCompile("(?m)^\\$ ((?:.*\\\\\n)*.*)\n((?:(?:[^$`\n].*)?\n)*)")
)

func TestTheDocsShowWhatHappens(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are for a POSIX shell")
	}
	for page, text := range pages(t) {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			err := os.CopyFS(filepath.Join(dir, "docs/examples"), os.DirFS("../../docs/examples"))
			for _, file := range savedFile.FindAllStringSubmatch(text, -1) {
				if path := filepath.Join(dir, file[1]); err == nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
					err = os.WriteFile(path, []byte(file[2]), 0o600)
				}
			}
			if err != nil {
				t.Fatal(err)
			}
			shown := shownCommand.FindAllStringSubmatch(text, -1)
			if len(shown) == 0 && !strings.Contains(noCommands, filepath.Base(page)) {
				t.Error("the page has no example that runs")
			}
			for _, example := range shown {
				cmd := exec.Command("sh", "-c", example[1])
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "PIKIT_DATA_DIR="+filepath.Join(dir, "data"))
				got, err := cmd.CombinedOutput()
				if err != nil && !strings.Contains(showFailures, filepath.Base(page)) {
					t.Errorf("%s failed: %v", example[1], err)
				}
				want := strings.NewReplacer("…\n", "(?s:.*)", "…", ".*").Replace(regexp.QuoteMeta(example[2]))
				if !regexp.MustCompile("^" + want + "$").Match(got) {
					t.Errorf("%s printed\n%s", example[1], got)
				}
			}
		})
	}
}

// These pages have Go programs, commands that need Node or Go, or no instructions at all.
const noCommands = "CONTRIBUTING.md changelog.md embedding.md performance.md pikobot-embedding.md terms.md"

// The examples of these pages exit with 1, since they show a finding.
const showFailures = "checking.md security.md"

func TestLinksInTheDocsLeadToTheirHeadings(t *testing.T) {
	link, notInAnchors := regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^\w \n#-]`)
	for page, text := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := filepath.Join("../..", filepath.Dir(page), match[1])
			if match[1] == "" {
				target = filepath.Join("../..", page)
			}
			content, err := os.ReadFile(target)
			anchors := strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(string(content)), ""), " ", "-")
			if err != nil || match[2] != "" && !strings.Contains(anchors, "#-"+match[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
}
