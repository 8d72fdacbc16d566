// Package osiotest tests what real Node cannot be asked about: what extensions
// may do to their host, and what is left when an engine closes.
package osiotest

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dop251/goja"
	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/builtin"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	"github.com/pikit-dev/pikit/runtime/internal/js/loader"
	"github.com/pikit-dev/pikit/runtime/internal/surface/platform"
)

// Host is an engine, with all that it has printed and reported. Read those after a call or after Close.
type Host struct {
	*engine.VM
	Printed strings.Builder
	// Reports holds "OWNER KIND MEMBER" for a diagnostic, and "OWNER uncaught MESSAGE" for an error.
	Reports []string
	// Dir is the working directory of every invocation.
	Dir string

	t      testing.TB
	script api.Func
}

type owner struct {
	host *Host
	name string
}

func (o owner) Report(d api.Diagnostic) {
	o.host.Reports = append(o.host.Reports, fmt.Sprint(o.name, " ", d.Kind, " ", d.Member))
}

func (o owner) WorkingDirectory() string { return o.host.Dir }

// Start loads a script whose default export takes the name of a task and its
// arguments. The test fails if a goroutine outlives the engine.
func Start(t testing.TB, script string) *Host {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the scripts use a POSIX shell and Unix sockets")
	}
	before := goleak.IgnoreCurrent()
	h := &Host{t: t}
	script, err := filepath.Abs(script)
	check(t, err)
	h.Dir, err = filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	h.VM, err = engine.New(engine.Options{Libraries: builtin.Libraries(), Output: &h.Printed,
		Uncaught: func(scope *engine.Scope, err error) {
			name := "nobody"
			if scope != nil {
				name = scope.Owner.(owner).name
			}
			h.Reports = append(h.Reports, fmt.Sprint(name, " uncaught ", err))
		}})
	check(t, err)
	t.Cleanup(func() {
		h.Close()
		// regexp2 has one clock for the process, which stops by itself.
		goleak.VerifyNone(t, before, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
	})
	h.script, err = loader.Import(h.VM, h.Scope("loader"), script)
	check(t, err)
	return h
}

// Scope makes an invocation whose owner has that name.
func (h *Host) Scope(name string) *engine.Scope { return h.NewScope(h.t.Context(), owner{h, name}) }

// Try runs a task in scope.
func (h *Host) Try(scope *engine.Scope, task string, args ...api.Value) (api.Value, error) {
	return scope.Run(func() (api.Value, error) { return h.script.Call(append([]api.Value{task}, args...)...) }, nil)
}

// Call runs a task, in an invocation named after it, and returns its result.
func (h *Host) Call(task string, args ...api.Value) api.Value {
	h.t.Helper()
	result, err := h.Try(h.Scope(task), task, args...)
	check(h.t, err)
	return result
}

// OpenDescriptors counts those of this process. It needs /dev/fd.
func OpenDescriptors(t *testing.T) int {
	t.Helper()
	directory, err := os.Open("/dev/fd")
	check(t, err)
	defer directory.Close()
	names, err := directory.Readdirnames(0)
	check(t, err)
	return len(names)
}

// Equal fails the test unless got is want.
func Equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// CheckExports holds each module of library to its declaration. adjust may drop
// the names that depend on the system. Each module is the first that its engine
// loads, so no order of imports can hide a cycle.
func CheckExports(
	t *testing.T, library *engine.Library, adjust func(module string, declared, found []string) (_, _ []string),
) {
	for name, module := range platform.Modules() {
		if library.Modules[name] == "" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			e, err := engine.New(engine.Options{Libraries: builtin.Libraries()})
			check(t, err)
			defer e.Close()
			declared, found := module.Exports, []string{}
			check(t, e.Do(t.Context(), func() error {
				exports := e.Require(name).(*goja.Object)
				for _, key := range exports.Keys() {
					if !strings.HasPrefix(key, "_") && exports.Get(key) != nil { // the read loads what is lazy
						found = append(found, key)
					}
				}
				return nil
			}))
			if adjust != nil {
				declared, found = adjust(name, declared, found)
			}
			Equal(t, "exports", slices.Sorted(slices.Values(found)), slices.Sorted(slices.Values(declared)))
		})
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%+v", err)
	}
}
