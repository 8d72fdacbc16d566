// Package process runs a program under test so that nothing of it outlives the run.
package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// grace is how long a program gets to end once it is asked to, and how long its
// children may hold its output open after it has ended.
const grace = 2 * time.Second

// Command is a program to start. With no Dir or Env, it has ours.
type Command struct {
	Argv []string
	Dir  string
	Env  []string
}

// Run runs the program until it exits or ctx ends, and then kills what it left running.
func (c Command) Run(ctx context.Context, in io.Reader, out, stderr io.Writer) error {
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Dir, c.Env, patient{out}, stderr, grace
	var children []int
	cmd.Cancel = func() error {
		children = askToEnd(cmd.Process.Pid)
		return nil
	}
	isolate(cmd)
	// With cmd.Stdin, Wait would block until in ends, and a crash would look like a hang.
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(stdin, in) // a program that stops reading shows as a hang or a crash
		_ = stdin.Close()
	}()
	err = cmd.Wait()
	killRest(cmd.Process.Pid, children)
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}

// patient drops what nobody reads any more, so that a broken pipe does not cut a program's clean-up short.
type patient struct{ io.Writer }

func (p patient) Write(data []byte) (int, error) {
	_, _ = p.Writer.Write(data)
	return len(data), nil
}

// Anchored makes the paths in a command absolute, so that it can be started in another folder.
func Anchored(argv []string) ([]string, error) {
	anchored := slices.Clone(argv)
	for i, word := range argv {
		var err error
		if i == 0 {
			word, err = exec.LookPath(word)
		} else if info, missing := os.Stat(word); missing != nil || info.IsDir() && !strings.ContainsAny(word, `/\`) {
			continue // a bare word such as agent is an argument, even if a folder has that name
		}
		if err == nil {
			anchored[i], err = filepath.Abs(word)
		}
		if err != nil {
			return nil, err
		}
	}
	return anchored, nil
}
