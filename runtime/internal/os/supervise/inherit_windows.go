package supervise

import (
	"os"
	"os/exec"
	"syscall"
)

// bequeath passes a file to cmd, and returns the number that it has there.
func bequeath(cmd *exec.Cmd, file *os.File) uintptr {
	handle := syscall.Handle(file.Fd())
	// cmd.Start reports a bad handle.
	_ = syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT)
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.AdditionalInheritedHandles = append(cmd.SysProcAttr.AdditionalInheritedHandles, handle)
	return uintptr(handle)
}

// inherit opens a bequeathed file. Go passes a child only the handles that it is told to.
func inherit(number uintptr, name string) *os.File { return os.NewFile(number, name) }
