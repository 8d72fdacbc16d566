package osio

import (
	"slices"
	"syscall"

	"golang.org/x/sys/windows"
)

type causes = []syscall.Errno

// known gives each error's number in libuv, and the Windows errors that stand for it.
var known = []struct {
	code   string
	value  int
	causes causes
}{
	{
		"ENOENT", -4058, causes{
			windows.ERROR_FILE_NOT_FOUND, windows.ERROR_PATH_NOT_FOUND, windows.ERROR_INVALID_NAME,
			windows.ERROR_INVALID_DRIVE,
		},
	},
	{"EACCES", -4092, causes{syscall.EACCES, windows.WSAEACCES, windows.ERROR_NOACCESS}},
	{"EADDRINUSE", -4091, causes{windows.WSAEADDRINUSE}},
	{"EADDRNOTAVAIL", -4090, causes{windows.WSAEADDRNOTAVAIL}},
	{"EBADF", -4083, causes{syscall.EBADF, windows.ERROR_INVALID_HANDLE}},
	{"EBUSY", -4082, causes{windows.ERROR_SHARING_VIOLATION, windows.ERROR_LOCK_VIOLATION, windows.ERROR_PIPE_BUSY}},
	{"ECONNABORTED", -4079, causes{windows.WSAECONNABORTED}},
	{"ECONNREFUSED", -4078, causes{windows.WSAECONNREFUSED, windows.ERROR_CONNECTION_REFUSED}},
	{"ECONNRESET", -4077, causes{syscall.ECONNRESET, windows.WSAECONNRESET, windows.ERROR_NETNAME_DELETED}},
	{"EEXIST", -4075, causes{syscall.EEXIST, windows.ERROR_FILE_EXISTS, windows.ERROR_ALREADY_EXISTS}},
	{"EHOSTUNREACH", -4073, causes{windows.WSAEHOSTUNREACH}},
	{"EINVAL", -4071, causes{syscall.EINVAL, windows.ERROR_INVALID_PARAMETER, windows.ERROR_NOT_A_REPARSE_POINT}},
	{"EISDIR", -4068, causes{syscall.EISDIR, windows.ERROR_INVALID_FUNCTION}},
	{"ELOOP", -4067, causes{syscall.ELOOP, windows.ERROR_CANT_RESOLVE_FILENAME}},
	{"EMFILE", -4066, causes{windows.ERROR_TOO_MANY_OPEN_FILES}},
	{"ENAMETOOLONG", -4064, causes{windows.ERROR_FILENAME_EXCED_RANGE}},
	{"ENETUNREACH", -4062, causes{windows.WSAENETUNREACH}},
	{"ENOSPC", -4055, causes{windows.ERROR_DISK_FULL}},
	{"ENOSYS", -4054, causes{syscall.ENOSYS, syscall.EWINDOWS}},
	{"ENOTDIR", -4052, causes{windows.ERROR_DIRECTORY}},
	{"ENOTEMPTY", -4051, causes{windows.ERROR_DIR_NOT_EMPTY}},
	{"EPERM", -4048, causes{syscall.EPERM, windows.ERROR_ACCESS_DENIED, windows.ERROR_PRIVILEGE_NOT_HELD}},
	{"EPIPE", -4047, causes{syscall.EPIPE, windows.ERROR_BROKEN_PIPE, windows.ERROR_NO_DATA}},
	{"EROFS", -4043, causes{windows.ERROR_WRITE_PROTECT}},
	{"ESRCH", -4040, causes{syscall.ESRCH}},
	{"ETIMEDOUT", -4039, causes{syscall.ETIMEDOUT, windows.WSAETIMEDOUT}},
	{"EXDEV", -4037, causes{windows.ERROR_NOT_SAME_DEVICE}},
	{"EFBIG", -4036, causes{syscall.EFBIG}},
	{"ENOBUFS", -4060, causes{syscall.ENOBUFS}},
}

func identify(number syscall.Errno) (code string, value int) {
	for _, entry := range known {
		if slices.Contains(entry.causes, number) {
			return entry.code, entry.value
		}
	}
	return "", 0
}

// Errnos maps the name of each error to its number.
func Errnos() map[string]int {
	all := map[string]int{}
	for _, entry := range known {
		all[entry.code] = -entry.value
	}
	return all
}
