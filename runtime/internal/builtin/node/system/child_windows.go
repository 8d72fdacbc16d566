package system

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/pikit-dev/pikit/runtime/internal/os/proc"
)

func isolate(cmd *exec.Cmd, l launch) {
	proc.Isolate(cmd)
	if l.Verbatim {
		cmd.SysProcAttr.CmdLine = strings.Join(l.Args, " ")
	}
}

func signalChild(child *os.Process, signal syscall.Signal) error {
	if signal == 0 {
		return kill(child.Pid, 0)
	}
	return child.Kill()
}

// A child on Windows inherits only its three standard streams.
func twoWayPipe() (ours, theirs *os.File, err error) { return nil, nil, errors.ErrUnsupported }

func closeWrite(*os.File) error { return nil }
