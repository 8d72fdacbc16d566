package proc

import (
	"os/exec"
	"time"
)

// Adopt takes charge of a program that the caller has isolated and started,
// with pipes of its own. Follow it with Wait and Sweep.
func Adopt(cmd *exec.Cmd, grace time.Duration) *Process {
	p := &Process{cmd: cmd, grace: grace, exited: make(chan struct{})}
	p.watch()
	return p
}

func (p *Process) watch() {
	p.forget = Track(p.cmd.Process)
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // ProcessState tells how it ended
	}()
}
