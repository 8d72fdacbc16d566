//go:build unix

package system

import (
	"os"
	"os/exec"
	"syscall"

	"github.com/pikit-dev/pikit/runtime/internal/os/proc"
)

func isolate(cmd *exec.Cmd, l launch) {
	proc.Isolate(cmd)
	if l.Detached { // a session's leader leads a group too
		cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Setsid = false, true
	}
	if l.UID >= 0 || l.GID >= 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{
			Uid: uint32(l.UID), Gid: uint32(l.GID), NoSetGroups: os.Geteuid() != 0,
		}
		if l.UID < 0 {
			cmd.SysProcAttr.Credential.Uid = uint32(os.Getuid())
		} else if l.GID < 0 {
			cmd.SysProcAttr.Credential.Gid = uint32(os.Getgid())
		}
	}
}

func signalChild(child *os.Process, signal syscall.Signal) error { return child.Signal(signal) }

func twoWayPipe() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock() // no other child may inherit the pair before it is marked
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	_ = syscall.SetNonblock(pair[0], true) // it fails only for a bad descriptor
	return os.NewFile(uintptr(pair[0]), "pipe"), os.NewFile(uintptr(pair[1]), "pipe"), nil
}

func closeWrite(f *os.File) error {
	return withDescriptor(f, func(fd int) error { return syscall.Shutdown(fd, syscall.SHUT_WR) })
}
