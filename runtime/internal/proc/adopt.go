package proc

import (
	"os/exec"
	"time"
)

// Adopt takes charge of a program that the caller has isolated and started,
// with pipes of its own. Follow it with Wait and Sweep.
func Adopt(cmd *exec.Cmd, grace time.Duration) *Process {
	p := &Process{cmd: cmd, grace: grace, forget: Track(cmd.Process), exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // ProcessState tells how it ended
	}()
	return p
}
