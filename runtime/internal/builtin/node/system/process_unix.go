//go:build unix

package system

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
)

// defaultPath is searched when a child's environment has no PATH.
const defaultPath = "/usr/local/bin:/bin:/usr/bin"

func signals() osio.Fields {
	var all osio.Fields
	for number := range syscall.Signal(32) {
		if name := unix.SignalName(number); name != "" {
			all = append(all, name, int(number))
		}
	}
	return append(all, "SIGIOT", int(unix.SIGIOT))
}

// reachesHost reports whether a signal for pid would arrive at this process, or at all of the user's.
func reachesHost(pid int) bool {
	return pid == os.Getpid() || pid == 0 || pid == -1 || pid == -syscall.Getpgrp()
}

func kill(pid int, signal syscall.Signal) error { return syscall.Kill(pid, signal) }

// hostUmask has to set the mask to read it. For that moment it errs on the private side.
var hostUmask = sync.OnceValue(func() int {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return mask
})

func cpuUsage() osio.Fields {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong first argument
	return osio.Fields{"user", usage.Utime.Nano() / 1000, "system", usage.Stime.Nano() / 1000}
}

// lookPath searches as execvp does. exec.LookPath knows only the host's PATH and directory.
func lookPath(file, searchPath, cwd string) (string, error) {
	if strings.Contains(file, "/") {
		return Resolve(cwd, file), nil
	} else if searchPath == "" {
		searchPath = defaultPath
	}
	failure := syscall.ENOENT
	for _, directory := range filepath.SplitList(searchPath) {
		candidate := Resolve(cwd, filepath.Join(directory, file))
		if info, err := os.Stat(candidate); err != nil {
			continue
		} else if !info.IsDir() && access(candidate, executeOK) == nil {
			return candidate, nil
		}
		failure = syscall.EACCES
	}
	return "", failure
}
