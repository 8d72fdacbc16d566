//go:build unix

package supervise

import (
	"os"
	"os/exec"
	"syscall"
)

// bequeath passes a file to cmd, and returns the number that it has there.
func bequeath(cmd *exec.Cmd, file *os.File) uintptr {
	cmd.ExtraFiles = append(cmd.ExtraFiles, file)
	return uintptr(2 + len(cmd.ExtraFiles))
}

// inherit opens a bequeathed file, and keeps it from this process's own children.
func inherit(number uintptr, name string) *os.File {
	syscall.CloseOnExec(int(number))
	return os.NewFile(number, name)
}
