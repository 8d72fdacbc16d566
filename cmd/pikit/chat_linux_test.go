package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// openTerminal returns the person's end of a new terminal, and the program's.
func openTerminal(t *testing.T) (person, program *os.File) {
	person, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = person.Close() })
	if err := unix.IoctlSetPointerInt(int(person.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		t.Fatal(err)
	}
	number, _ := unix.IoctlGetInt(int(person.Fd()), unix.TIOCGPTN)
	program, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	return person, program
}

func TestChatOnATerminal(t *testing.T) {
	home := t.TempDir()
	script := filepath.Join(home, "replies.yaml")
	replies := `{version: 1, replies: [{text: Let me think, hang: true}, {text: "I heard: {{last}}", repeat: true}]}`
	if err := os.WriteFile(script, []byte(replies), 0o600); err != nil {
		t.Fatal(err)
	}
	person, program := openTerminal(t)
	chat := exec.Command("pikit", "agent", "--script", script, "--data-dir", home,
		"-e", "testdata/hosting/deploy.ts", "-e", "testdata/hosting/status.ts")
	chat.Stdin, chat.Stdout, chat.Stderr, chat.Env = program, program, program, append(os.Environ(), "HOME="+home)
	chat.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := chat.Start(); err != nil {
		t.Fatal(err)
	}
	_ = program.Close()
	defer time.AfterFunc(time.Minute, func() { _ = chat.Process.Kill() }).Stop()

	const ctrlC = "\x03"
	screen := bufio.NewReader(person)
	for _, step := range []struct{ typed, shown string }{
		{"", "> "},
		{"first\n", "[clock] working"}, {"", "Let me think"},
		{ctrlC, "stopped"}, {"", "> "},
		{"!echo $((6 * 7))\n", "42"}, {"", "> "},
		{"second\n", "I heard: "}, {"", "42"}, {"", "second"}, {"", "> "},
		{"/deploy v2\n", "Deploy?"}, {"y\n", "test"}, {"test\n", "v2 went to test"}, {"", "> "},
		{"/deploy v3\n", "Deploy?"}, {ctrlC, "> "},
		{"/help\n", "/deploy  Ship it"}, {"", "> "},
		{ctrlC, "Ctrl-C again"}, {ctrlC, ""},
	} {
		_, _ = person.WriteString(step.typed)
		for seen := ""; !strings.HasSuffix(seen, step.shown); {
			next, err := screen.ReadByte()
			if err != nil {
				t.Fatalf("after %q, want %q, got %q", step.typed, step.shown, seen)
			}
			seen += string(next)
		}
	}
	if err := chat.Wait(); err != nil {
		t.Error(err)
	}
}
