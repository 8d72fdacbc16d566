//go:build unix

package osio

import (
	"io"
	"syscall"
)

// writeWithoutWaiting writes what fits, so that a small write is not lost to a
// destroy that follows it. The ordinary write of the rest reports any error.
func writeWithoutWaiting(to io.Writer, data []byte) (n int) {
	if conn, ok := to.(syscall.Conn); ok {
		if raw, err := conn.SyscallConn(); err == nil {
			_ = raw.Write(func(fd uintptr) bool {
				n, _ = syscall.Write(int(fd), data)
				return true
			})
		}
	}
	return max(n, 0)
}
