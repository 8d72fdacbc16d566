//go:build unix

package osio

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func identify(number syscall.Errno) (code string, value int) {
	return unix.ErrnoName(number), -int(number)
}

// Errnos maps the name of each error to its number.
func Errnos() map[string]int {
	all := map[string]int{
		"EWOULDBLOCK": int(unix.EWOULDBLOCK), "EOPNOTSUPP": int(unix.EOPNOTSUPP), "ENOTSUP": int(unix.ENOTSUP),
	}
	for number := range syscall.Errno(256) {
		if name := unix.ErrnoName(number); name != "" {
			all[name] = int(number)
		}
	}
	return all
}
