package system

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

const onWindows = runtime.GOOS == "windows"

// Workplace is an [engine.Owner] that works in a folder of its own, such as a
// session's. That folder is then the working directory of its invocations.
type Workplace interface{ WorkingDirectory() string }

// state stands in for what a Node process would change in the operating system.
type state struct {
	home string
	// moved maps a starting directory to where process.chdir has led from it.
	moved map[string]string
	// umask is what process.umask set. It narrows the host's own.
	umask int
}

func stateOf(e engine.Host) *state {
	return engine.Local(e, func(engine.Host) *state {
		home, _ := os.Getwd() // with none, relative paths fail as they do for the host
		if resolved, err := filepath.EvalSymlinks(home); err == nil {
			home = resolved
		}
		return &state{home: home, moved: map[string]string{}}
	})
}

func startingDirectory(e engine.Host) string {
	if scope := e.Scope(); scope != nil {
		if place, ok := scope.Owner.(Workplace); ok && place.WorkingDirectory() != "" {
			return place.WorkingDirectory()
		}
	}
	return stateOf(e).home
}

// callerOf ends if the running invocation is stopped from now on. Every session
// of the engine waits for a synchronous call, so that call must then give up.
func callerOf(e engine.Host) context.Context {
	if scope := e.Scope(); scope != nil && scope.Context().Err() == nil {
		return scope.Context()
	}
	return e.Context()
}

// Cwd is what process.cwd() returns. Loop only.
func Cwd(e engine.Host) string {
	start := startingDirectory(e)
	if moved, ok := stateOf(e).moved[start]; ok {
		return moved
	}
	return start
}

// Resolve places a relative path in cwd. It does not clean the path, since
// ".." after a link and a final slash mean something to the system.
func Resolve(cwd, path string) string {
	switch {
	case path == "" || cwd == "" || filepath.IsAbs(path):
		return path
	case !onWindows:
		return strings.TrimSuffix(cwd, "/") + "/" + path
	case filepath.VolumeName(path) != "":
		return path
	case os.IsPathSeparator(path[0]):
		return filepath.VolumeName(cwd) + path
	}
	return filepath.Join(cwd, path)
}

// environment is process.env: a copy of the host's, taken at first use.
type environment struct {
	vm     *goja.Runtime
	names  []string
	values map[string]string // by foldName
}

func environmentOf(e engine.Host) *environment {
	return engine.Local(e, func(e engine.Host) *environment {
		env := &environment{vm: e.Runtime(), values: map[string]string{}}
		for _, entry := range os.Environ() {
			name, value, _ := strings.Cut(entry, "=")
			env.set(name, value)
		}
		return env
	})
}

// Environ is process.env in the form of [os.Environ]. Loop only.
func Environ(e engine.Host) []string {
	env := environmentOf(e)
	entries := make([]string, len(env.names))
	for i, name := range env.names {
		entries[i] = name + "=" + env.values[foldName(name)]
	}
	return entries
}

// Getenv reads process.env. Loop only.
func Getenv(e engine.Host, name string) string { return environmentOf(e).values[foldName(name)] }

func foldName(name string) string {
	if onWindows {
		return strings.ToUpper(name)
	}
	return name
}

func (env *environment) set(name, value string) {
	if name == "" || strings.ContainsAny(name, "=\x00") {
		return // the system's setenv refuses such names too
	}
	if !env.Has(name) {
		env.names = append(env.names, name)
	}
	env.values[foldName(name)], _, _ = strings.Cut(value, "\x00")
}

func (env *environment) Get(name string) goja.Value {
	if value, ok := env.values[foldName(name)]; ok {
		return env.vm.ToValue(value)
	}
	return nil
}

func (env *environment) Set(name string, value goja.Value) bool {
	env.set(name, value.ToString().String())
	return true
}

func (env *environment) Has(name string) bool {
	_, ok := env.values[foldName(name)]
	return ok
}

func (env *environment) Delete(name string) bool {
	delete(env.values, foldName(name))
	env.names = slices.DeleteFunc(env.names, func(other string) bool { return foldName(other) == foldName(name) })
	return true
}

func (env *environment) Keys() []string { return slices.Clone(env.names) }
