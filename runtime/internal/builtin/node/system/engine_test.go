package system_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio/osiotest"
	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/system"
)

const tasks = "testdata/engine/tasks.mjs"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// awaitEnd counts a zombie as ended, since an orphan is not ours to reap.
func awaitEnd(t *testing.T, pid string) {
	t.Helper()
	eventually(t, "process "+pid+" has ended", func() bool {
		if runtime.GOOS == "linux" {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err != nil || strings.Contains(string(stat), ") Z ")
		}
		state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
		return len(state) == 0 || state[0] == 'Z'
	})
}

func TestExportsAreThoseOfTheSpec(t *testing.T) {
	osiotest.CheckExports(t, system.Library(), func(module string, declared, found []string) (_, _ []string) {
		if module == "node:constants" { // the spec lists those that every system has
			found = slices.DeleteFunc(found, func(name string) bool { return !slices.Contains(declared, name) })
		} else if module == "node:process" && runtime.GOOS == "windows" {
			found = append(found, "getuid", "geteuid", "getgid", "getegid", "getgroups")
		}
		return declared, found
	})
}

func TestHostKeepsItsEnvironmentDirectoryAndMask(t *testing.T) {
	t.Setenv("PIKIT_KEPT", "kept")
	host, directory := osiotest.Start(t, tasks), must(os.Getwd())
	osiotest.Equal[api.Value](t, "the extension's first directory", host.Call("changeEverything"), host.Dir)

	osiotest.Equal(t, "directory", must(os.Getwd()), directory)
	osiotest.Equal(t, "variables", []string{os.Getenv("PIKIT_KEPT"), os.Getenv("PIKIT_ADDED")}, []string{"kept", ""})
	created := must(os.Create(filepath.Join(host.Dir, "file")))
	defer created.Close()
	osiotest.Equal(t, "the owner's rights", must(created.Stat()).Mode()&0o600, 0o600)
}

func TestHostKeepsItsDescriptors(t *testing.T) {
	host := osiotest.Start(t, tasks)
	own := must(os.Create(filepath.Join(host.Dir, "own")))
	defer own.Close()
	osiotest.Equal[api.Value](t, "errors", host.Call("useDescriptor", float64(own.Fd())), []api.Value{"EBADF", "EBADF"})
	osiotest.Equal(t, "size", must(own.Stat()).Size(), 0)
}

func TestNothingEndsTheHost(t *testing.T) {
	host := osiotest.Start(t, tasks)
	osiotest.Equal[api.Value](t, "errors", host.Call("exit"), []api.Value{"ERR_PROCESS_EXIT", "ERR_PROCESS_EXIT"})
	osiotest.Equal[api.Value](t, "what a listener heard", host.Call("signalHost"), "SIGTERM")
	osiotest.Equal(t, "reports", host.Reports,
		[]string{
			"exit unsupported_api process.exit", "exit unsupported_api process.abort",
			"signalHost unsupported_api process.kill",
		})
}

func TestStandardStreamsAreTheEngines(t *testing.T) {
	host := osiotest.Start(t, tasks)
	osiotest.Equal[api.Value](t, "input and terminals", host.Call("print"), []api.Value{"", false, false})
	osiotest.Equal(t, "output", host.Printed.String(),
		"stream end after descriptor device reopened sync passed on child")
}

func TestCloseEndsChildrenAndReleasesFiles(t *testing.T) {
	host := osiotest.Start(t, tasks)
	before := osiotest.OpenDescriptors(t)
	pids := host.Call("leaveOpen").([]api.Value)
	host.Close()
	for _, pid := range pids {
		awaitEnd(t, fmt.Sprintf("%.0f", pid))
	}
	osiotest.Equal(t, "processes", len(pids), 5)
	osiotest.Equal(t, "descriptors", osiotest.OpenDescriptors(t), before)
}

func TestCloseFiresTheExitEventOnce(t *testing.T) {
	host := osiotest.Start(t, tasks)
	host.Call("listenForExit")
	osiotest.Equal(t, "output before", host.Printed.String(), "")
	host.Close()
	host.Close()
	osiotest.Equal(t, "output", host.Printed.String(), "exit 0")
	osiotest.Equal(t, "reports", host.Reports, []string{"listenForExit uncaught at the exit"})
}

func TestCloseLetsAWriteFinish(t *testing.T) {
	host := osiotest.Start(t, tasks)
	host.Call("writeAndLeave")
	host.Close()
	osiotest.Equal(t, "content", string(must(os.ReadFile(filepath.Join(host.Dir, "last")))), "kept")
}

func TestSynchronousChildEndsWithItsInvocationOrEngine(t *testing.T) {
	for _, ending := range []string{"invocation", "engine"} {
		t.Run(ending, func(t *testing.T) {
			host := osiotest.Start(t, tasks)
			scope := host.Scope("block")
			go host.Try(scope, "block") //nolint:errcheck // it fails with whatever stopped it
			var pid []byte
			eventually(t, "the child runs", func() bool {
				pid, _ = os.ReadFile(filepath.Join(host.Dir, "pid"))
				return pid != nil
			})
			if ending == "engine" {
				host.Close()
			} else {
				scope.Retire(errors.New("stopped"))
				host.Call("writeAndLeave") // the loop is free again
			}
			awaitEnd(t, strings.TrimSpace(string(pid)))
		})
	}
}

func TestStuckReadFreesTheLoopWhenItsInvocationStops(t *testing.T) {
	host := osiotest.Start(t, tasks)
	pipe, scope := filepath.Join(host.Dir, "pipe"), host.Scope("readPipe")
	osiotest.Equal(t, "mkfifo", exec.Command("mkfifo", pipe).Run(), nil)
	go host.Try(scope, "readPipe")                    //nolint:errcheck // it fails with whatever stopped it
	writer := must(os.OpenFile(pipe, os.O_WRONLY, 0)) // this returns once the extension has opened its end
	defer writer.Close()
	scope.Retire(errors.New("stopped"))
	host.Call("writeAndLeave")
}

func TestCallbacksRunInTheInvocationThatStartedThem(t *testing.T) {
	host := osiotest.Start(t, tasks)
	host.Call("throwLater")
	host.Close()
	osiotest.Equal(t, "reports", host.Reports,
		[]string{
			"throwLater uncaught stat", "throwLater uncaught exec", "throwLater uncaught output",
			"throwLater uncaught watch",
		})
}

func BenchmarkStatSync(b *testing.B) {
	host := osiotest.Start(b, tasks)
	host.Call("stat", 1.0)
	b.ResetTimer()
	host.Call("stat", float64(b.N))
	b.StopTimer()
}
