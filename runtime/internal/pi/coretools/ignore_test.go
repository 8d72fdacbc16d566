//go:build unix

package coretools

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	ruleParts = strings.Split(
		`a|b|a|b|1|.txt|*|*|**|?|/|/|/**/|**/|/**|{a,b}|[ab]|[!a]|[^b]|[]a]|[a-c]|[[:digit:]]|[\d]|[|\[|\*| |\ |\|!|#|\#`, "|")
	fileNames = strings.Split(`a|b|ab|1|d|a.txt|b.txt|{a,b}.txt|{a,b}|[|]|*|a | |#|!|#a|a1|\`, "|")
)

func TestIgnoreRulesAreThoseOfGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is the reference")
	}
	root := t.TempDir()
	git := func(input string, args ...string) []string {
		cmd := exec.Command("git", append([]string{"-C", root, "-c", "core.ignoreCase=false"}, args...)...)
		cmd.Env, cmd.Stdin = []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + root}, strings.NewReader(input)
		output, err := cmd.Output()
		if err != nil && cmd.ProcessState.ExitCode() != 1 { // 1 says that nothing is ignored
			t.Fatal(err)
		}
		return strings.Split(string(output), "\x00")
	}
	git("", "init", "--quiet")
	var paths []string
	for _, folder := range []string{"", "b", "b/a", "ab", "ab/1", "ab/1/b"} {
		for _, name := range fileNames {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	for _, path := range slices.Backward(paths) {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o700)
		_ = os.WriteFile(filepath.Join(root, path), nil, 0o600) // it fails for those that are folders
	}

	random, ignored := rand.New(rand.NewPCG(3, 14)), 0
	for round := range 400 {
		parts := []string{"{a,b}.txt\n"}
		pick := func(choices ...string) { parts = append(parts, choices[random.IntN(len(choices))]) }
		for range min(round, 3) {
			pick("", "", "!")
			for range 1 + random.IntN(3) {
				pick(ruleParts...)
			}
			pick("\n", "\r\n")
		}
		rules := strings.Join(parts, "")
		if err := os.WriteFile(filepath.Join(root, ".gitignore"), []byte(rules), 0o600); err != nil {
			t.Fatal(err)
		}
		visited := map[string]bool{}
		err := walk(t.Context(), root, func(relative string, _ fs.DirEntry) bool {
			visited[relative] = true
			return true
		})
		if err != nil {
			t.Fatal(err)
		}
		byGit := git(strings.Join(paths, "\x00"), "check-ignore", "--stdin", "-z", "--no-index")
		ignored += len(byGit) - 1
		for _, path := range paths {
			if want := slices.Contains(byGit, path); visited[path] == want {
				t.Errorf("with the rules %q, git says that %q is ignored: %v", rules, path, want)
				break
			}
		}
	}
	if share := float64(ignored) / float64(400*len(paths)); share < 0.1 || share > 0.9 {
		t.Errorf("%.0f%% of the paths were ignored: the samples are one-sided", 100*share)
	}
}
