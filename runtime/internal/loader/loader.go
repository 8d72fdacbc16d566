// Package loader finds extensions, bundles them with esbuild and evaluates them
// in an engine.
package loader

import (
	"errors"
	"net/url"
	"path/filepath"

	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/engine"
)

// Import evaluates the module at the absolute path in scope, and returns its
// default export, which must be a function. Each call makes a new instance.
func Import(e *engine.Engine, scope *engine.Scope, path string) (api.Func, error) {
	program, err := compile(path, e.Provides)
	if err != nil {
		scope.Retire(err)
		return nil, err
	}
	var namespace api.Value
	exported, err := scope.Run(func() (api.Value, error) {
		body, err := e.VM().RunProgram(program)
		e.Check(err)
		require := func(specifier string) goja.Value { return e.Require(specifier) }
		return e.FromJS(e.Call(body, e.VM().ToValue(map[string]any{
			"require": require,
			"meta":    func(file string) goja.Value { return e.ToJS(metaOf(file)) },
			"loaded":  func(exports goja.Value) { namespace = e.FromJS(exports) },
		}), e.VM().ToValue(require))), nil
	}, func(_ api.Value, err error) (api.Value, error) {
		if err != nil {
			return nil, err
		}
		return defaultExport(namespace)
	})
	factory, _ := exported.(api.Func)
	return factory, err
}

func compile(path string, provided func(string) bool) (*goja.Program, error) {
	code, err := bundle(path, provided)
	if err != nil {
		return nil, err
	}
	return goja.Compile("/bundle.js", code, true)
}

func metaOf(file string) *api.Object {
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(file)}
	return api.ObjectOf("url", address.String(), "filename", file, "dirname", filepath.Dir(file))
}

// defaultExport looks twice, because a module compiled to CommonJS nests its default.
func defaultExport(exported api.Value) (api.Value, error) {
	for range 2 {
		holder, ok := exported.(api.Ref)
		if !ok {
			break
		}
		var err error
		if exported, err = holder.Get("default"); err != nil {
			return nil, err
		} else if _, isFactory := exported.(api.Func); isFactory {
			return exported, nil
		}
	}
	return nil, errors.New("the module's default export is not a function")
}
