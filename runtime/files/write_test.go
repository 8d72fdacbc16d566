//go:build linux || darwin

package files

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %.20q (%v), want %.20q", path, got, err, want)
	}
}

func TestWriteKeepsModeAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("script", []byte("old"), 0o750), os.Symlink("script", "link"),
		os.Symlink("later", "dangling"))
	check(t, Write("link", []byte("new"), 0o644), Write("dangling", []byte("made"), 0o644))
	wantText(t, "script", "new")
	wantText(t, "later", "made")
	if info, _ := os.Stat("script"); info.Mode() != 0o750 {
		t.Errorf("the mode is %v", info.Mode())
	}

	check(t, os.Link("script", "twin"))
	for _, text := range []string{"much longer", "short", ""} {
		check(t, Write("script", []byte(text), 0o644))
		wantText(t, "twin", text)
	}
}

// A limit on the size of files stands in for a full disk. It holds for a whole process, so this has its own.
func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	if os.Getenv("WITH_SIZE_LIMIT") == "" {
		again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), "WITH_SIZE_LIMIT=1")
		if output, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("single", []byte("precious"), 0o644), os.WriteFile("linked", []byte("precious"), 0o644),
		os.Link("linked", "twin"))
	signal.Ignore(syscall.SIGXFSZ)
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 4096, Max: 4096}))
	for _, name := range []string{"single", "linked", "new"} {
		if err := Write(name, make([]byte, 8192), 0o644); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("writing %s gave %v", name, err)
		}
	}
	wantText(t, "single", "precious")
	wantText(t, "twin", "precious")
	if left, _ := filepath.Glob("*"); len(left) != 3 {
		t.Errorf("the folder holds %v", left)
	}
}
