//go:build linux || darwin

package files

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// isReplaceable is false for a file with other names or an access list, which a new file would not have.
func isReplaceable(path string, info fs.FileInfo) bool {
	_, err := unix.Getxattr(path, "system.posix_acl_access", nil)
	return err != nil && info.Sys().(*syscall.Stat_t).Nlink <= 1
}

func keepOwner(draft *os.File, old fs.FileInfo) error {
	owner := old.Sys().(*syscall.Stat_t)
	return draft.Chown(int(owner.Uid), int(owner.Gid))
}
