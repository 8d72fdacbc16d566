//go:build unix

package system

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
)

func openFlags() osio.Fields {
	return osio.Fields{
		"O_RDONLY", unix.O_RDONLY, "O_WRONLY", unix.O_WRONLY, "O_RDWR", unix.O_RDWR, "O_CREAT", unix.O_CREAT, "O_EXCL",
		unix.O_EXCL,
		"O_TRUNC", unix.O_TRUNC, "O_APPEND", unix.O_APPEND, "O_SYNC", unix.O_SYNC, "O_DSYNC", unix.O_DSYNC, "O_NOCTTY",
		unix.O_NOCTTY,
		"O_DIRECTORY", unix.O_DIRECTORY, "O_NOFOLLOW", unix.O_NOFOLLOW, "O_NONBLOCK", unix.O_NONBLOCK,
	}
}

func access(path string, mode int) error { return unix.Access(path, uint32(mode)) }

// The os package blurs the errors of these two.
func unlink(path string) error     { return unix.Unlink(path) }
func rename(from, to string) error { return unix.Rename(from, to) }

func lutimes(path string, accessed, modified time.Time) error {
	return unix.Lutimes(path, timevals(accessed, modified))
}

func futimes(f *os.File, accessed, modified time.Time) error {
	return withDescriptor(f, func(fd int) error { return unix.Futimes(fd, timevals(accessed, modified)) })
}

func timevals(accessed, modified time.Time) []unix.Timeval {
	return []unix.Timeval{unix.NsecToTimeval(accessed.UnixNano()), unix.NsecToTimeval(modified.UnixNano())}
}

// withDescriptor avoids File.Fd, after which closing the file no longer ends a read.
func withDescriptor(f *os.File, use func(fd int) error) error {
	raw, err := f.SyscallConn()
	if err != nil {
		return err
	}
	if raw.Control(func(fd uintptr) { err = use(int(fd)) }) != nil {
		return syscall.EBADF
	}
	return err
}

func statfs(path string) (any, error) {
	var s unix.Statfs_t
	err := unix.Statfs(path, &s)
	return osio.Fields{
		"type", s.Type, "bsize", s.Bsize, "blocks", s.Blocks, "bfree", s.Bfree, "bavail", s.Bavail, "files", s.Files,
		"ffree", s.Ffree,
	}, err
}

func stat(path string, follow bool) (any, error) {
	var s unix.Stat_t
	flags := unix.AT_SYMLINK_NOFOLLOW
	if follow {
		flags = 0
	}
	if err := unix.Fstatat(unix.AT_FDCWD, path, &s, flags); err != nil {
		return nil, err
	}
	return statFields(&s, birthTime(&s, unix.AT_FDCWD, path, flags)), nil
}

func fstat(f *os.File) (fields any, err error) {
	err = withDescriptor(f, func(fd int) error {
		var s unix.Stat_t
		err := unix.Fstat(fd, &s)
		fields = statFields(&s, birthTime(&s, fd, "", 0))
		return err
	})
	return fields, err
}

// statFields lists a file's facts in the order that js/fs/stats.ts reads them.
func statFields(s *unix.Stat_t, born unix.Timespec) []any {
	return []any{
		s.Dev, s.Mode, s.Nlink, s.Uid, s.Gid, s.Rdev, s.Blksize, s.Ino, s.Size, s.Blocks,
		s.Atim.Sec, s.Atim.Nsec, s.Mtim.Sec, s.Mtim.Nsec, s.Ctim.Sec, s.Ctim.Nsec, born.Sec, born.Nsec,
	}
}
