// Package process runs a program under test so that nothing of it outlives the run.
package process

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"time"
)

// outputDelay is how long a program's children may hold its output open after it has ended.
const outputDelay = time.Second

// Run runs a program until it exits or ctx ends, and then kills what it left running.
func Run(ctx context.Context, argv []string, in io.Reader, out, stderr io.Writer) error {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = out, stderr, outputDelay
	cmd.Cancel = func() error {
		killTree(cmd.Process.Pid)
		return cmd.Process.Kill()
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
	killOrphans(cmd.Process.Pid)
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}
