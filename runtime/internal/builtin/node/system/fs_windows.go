package system

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/windows"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
)

const blockSize = 4096

func openFlags() osio.Fields {
	return osio.Fields{
		"O_RDONLY", os.O_RDONLY, "O_WRONLY", os.O_WRONLY, "O_RDWR", os.O_RDWR, "O_CREAT", os.O_CREATE,
		"O_EXCL", os.O_EXCL, "O_TRUNC", os.O_TRUNC, "O_APPEND", os.O_APPEND, "O_SYNC", os.O_SYNC,
	}
}

func access(path string, mode int) error {
	info, err := os.Stat(path)
	if err == nil && mode&writeOK != 0 && !info.IsDir() && info.Mode()&0o200 == 0 {
		return syscall.EPERM
	}
	return err
}

func unlink(path string) error {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		return syscall.EPERM
	}
	return os.Remove(path)
}

func rename(from, to string) error { return os.Rename(from, to) }

func lutimes(path string, accessed, modified time.Time) error {
	handle, err := openHandle(path, windows.FILE_WRITE_ATTRIBUTES, false)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(handle)
	a, m := windows.NsecToFiletime(accessed.UnixNano()), windows.NsecToFiletime(modified.UnixNano())
	return windows.SetFileTime(handle, nil, &a, &m)
}

func futimes(f *os.File, accessed, modified time.Time) error {
	return os.Chtimes(f.Name(), accessed, modified)
}

func openHandle(path string, rights uint32, follow bool) (windows.Handle, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0, err
	}
	flags := uint32(windows.FILE_FLAG_BACKUP_SEMANTICS)
	if !follow {
		flags |= windows.FILE_FLAG_OPEN_REPARSE_POINT
	}
	const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	return windows.CreateFile(name, rights, shared, nil, windows.OPEN_EXISTING, flags, 0)
}

func statfs(path string) (any, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	var available, total, free uint64
	err = windows.GetDiskFreeSpaceEx(name, &available, &total, &free)
	return osio.Fields{
		"type", 0, "bsize", blockSize, "blocks", total / blockSize, "bfree", free / blockSize, "bavail",
		available / blockSize, "files", 0, "ffree", 0,
	}, err
}

func stat(path string, follow bool) (any, error) {
	query := os.Lstat
	if follow {
		query = os.Stat
	}
	info, err := query(path)
	if err != nil {
		return nil, err
	}
	handle, err := openHandle(path, 0, follow)
	if err == nil {
		defer windows.CloseHandle(handle)
	}
	return statFields(info, handle), nil
}

func fstat(f *os.File) (any, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return statFields(info, windows.Handle(f.Fd())), nil
}

// statFields lists a file's facts in the order that js/fs/stats.ts reads them.
func statFields(info fs.FileInfo, handle windows.Handle) []any {
	identity := windows.ByHandleFileInformation{NumberOfLinks: 1}
	_ = windows.GetFileInformationByHandle(handle, &identity) // devices and locked files have none
	fields := []any{
		identity.VolumeSerialNumber, kindOf(info.Mode()) | int(info.Mode().Perm()), identity.NumberOfLinks, 0, 0,
		0, blockSize,
		uint64(identity.FileIndexHigh)<<32 | uint64(identity.FileIndexLow), info.Size(), (info.Size() + 511) / 512,
	}
	times := info.Sys().(*syscall.Win32FileAttributeData)
	for _, t := range []syscall.Filetime{
		times.LastAccessTime, times.LastWriteTime, times.LastWriteTime, times.CreationTime,
	} {
		fields = append(fields, t.Nanoseconds()/1e9, t.Nanoseconds()%1e9)
	}
	return fields
}
