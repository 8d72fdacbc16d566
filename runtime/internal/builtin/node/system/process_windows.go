package system

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
)

const stillActive = 259

func signals() osio.Fields {
	return osio.Fields{
		"SIGHUP", 1, "SIGINT", 2, "SIGQUIT", 3, "SIGILL", 4, "SIGABRT", 22, "SIGFPE", 8,
		"SIGKILL", 9, "SIGSEGV", 11, "SIGTERM", 15, "SIGBREAK", 21, "SIGWINCH", 28,
	}
}

func reachesHost(pid int) bool { return pid == os.Getpid() || pid == 0 }

// kill ends the process whatever the signal, but for 0, which only asks whether it runs.
func kill(pid int, signal syscall.Signal) error {
	handle, err := windows.OpenProcess(windows.PROCESS_TERMINATE|windows.PROCESS_QUERY_LIMITED_INFORMATION, false,
		uint32(pid))
	if err == windows.ERROR_INVALID_PARAMETER {
		return syscall.ESRCH
	} else if err != nil {
		return err
	}
	defer windows.CloseHandle(handle)
	var code uint32
	if err := windows.GetExitCodeProcess(handle, &code); err != nil {
		return err
	} else if code != stillActive {
		return syscall.ESRCH
	} else if signal == 0 {
		return nil
	}
	return windows.TerminateProcess(handle, 1)
}

func hostUmask() int { return 0 }

func cpuUsage() osio.Fields {
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user)
	microseconds := func(t windows.Filetime) int64 { return (int64(t.HighDateTime)<<32 | int64(t.LowDateTime)) / 10 }
	return osio.Fields{"user", microseconds(user), "system", microseconds(kernel)}
}

// lookPath finds programs only. As in Node, a batch file needs a shell.
func lookPath(file, searchPath, cwd string) (string, error) {
	directories := []string{""}
	if !strings.ContainsAny(file, `\/:`) {
		directories = filepath.SplitList(searchPath)
	}
	suffixes := []string{".com", ".exe"}
	switch strings.ToLower(filepath.Ext(file)) {
	case ".bat", ".cmd":
		return "", syscall.EINVAL
	case "":
	default:
		suffixes = []string{"", ".com", ".exe"}
	}
	for _, directory := range directories {
		for _, suffix := range suffixes {
			candidate := Resolve(cwd, filepath.Join(directory, file+suffix))
			if info, err := os.Stat(candidate); err == nil && !info.IsDir() {
				return candidate, nil
			}
		}
	}
	return "", syscall.ENOENT
}
