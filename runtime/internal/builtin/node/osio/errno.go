// Package osio is what the Node modules that make system calls have in common:
// Node's names for system errors, byte streams, and the release of all that an
// engine has open.
package osio

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"syscall"

	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

// Errno is a system error as Node reports it.
type Errno struct {
	Code string
	// Number is negative.
	Number int
	Text   string
}

// Describe finds the system error behind err.
func Describe(err error) Errno {
	number, ok := errors.AsType[syscall.Errno](err)
	switch {
	case ok:
	case errors.Is(err, fs.ErrClosed), errors.Is(err, net.ErrClosed):
		number = syscall.EBADF
	case errors.Is(err, fs.ErrNotExist):
		number = syscall.ENOENT
	case errors.Is(err, fs.ErrPermission):
		number = syscall.EACCES
	case errors.Is(err, io.ErrClosedPipe):
		number = syscall.EPIPE
	case errors.Is(err, io.ErrUnexpectedEOF):
		number = syscall.ECONNRESET
	case errors.Is(err, errors.ErrUnsupported):
		number = syscall.ENOSYS
	}
	code, value := identify(number)
	if code == "" {
		return Errno{"UNKNOWN", -4094, err.Error()}
	}
	return Errno{code, value, wording(code, number)}
}

// wording gives Node's text where it is not Go's.
func wording(code string, number syscall.Errno) string {
	switch code {
	case "EACCES":
		return "permission denied"
	case "EADDRINUSE":
		return "address already in use"
	case "EADDRNOTAVAIL":
		return "address not available"
	case "EBUSY":
		return "resource busy or locked"
	case "EEXIST":
		return "file already exists"
	case "EIO":
		return "i/o error"
	case "EISDIR":
		return "illegal operation on a directory"
	case "ELOOP":
		return "too many symbolic links encountered"
	case "ENAMETOOLONG":
		return "name too long"
	case "ENOENT":
		return "no such file or directory"
	case "ENOTDIR":
		return "not a directory"
	case "ENOTEMPTY":
		return "directory not empty"
	case "EPERM":
		return "operation not permitted"
	case "ESPIPE":
		return "invalid seek"
	case "EXDEV":
		return "cross-device link not permitted"
	}
	return number.Error()
}

// NewError makes the JavaScript error. fields alternate names and values. Loop only.
func (n Errno) NewError(e engine.Host, call, message string, fields ...any) *goja.Object {
	made := e.NewError(errors.New(message))
	fields = append([]any{"errno", n.Number, "code", n.Code, "syscall", call}, fields...)
	for i := 0; i < len(fields); i += 2 {
		e.Check(made.Set(fields[i].(string), fields[i+1]))
	}
	return made
}

// Failure is the error of a call that names no file, such as "write EPIPE", or null. Loop only.
func Failure(e engine.Host, call string, err error) goja.Value {
	if err == nil {
		return goja.Null()
	}
	errno := Describe(err)
	message := call + " " + errno.Code
	if errno.Code == "UNKNOWN" {
		message += ": " + errno.Text
	}
	return errno.NewError(e, call, message)
}
