// Package pimodules provides what extensions import from pi's own packages.
//
// A module's file only says where its real exports are, and each is compiled at
// its first use. Every other name that pi exports is an inert stand-in.
package pimodules

import (
	"embed"
	"strings"

	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

//go:embed js
var files embed.FS

// inertModule is the private name of the maker of stand-ins.
const inertModule = "pikit:inert"

// Library returns pi's modules.
func Library() *engine.Library {
	declared := pi.Dialect().Modules
	modules := engine.ModulesIn(files, declared)
	modules[inertModule] = "js/inert.ts"
	for name, module := range declared {
		if modules[name] == "" { // it has nothing real, and so needs no code
			for _, specifier := range append([]string{name}, module.Aliases...) {
				modules[specifier] = "js/" + name + ".ts"
			}
		}
	}
	return &engine.Library{
		Name: "pi", Files: emptyByDefault{files}, Modules: modules, Complete: addInert,
		Natives: map[string]func(*engine.Engine) any{
			"pi-exports": exportsNative, "pi-text": textNative, "pi-tools": toolsNative, "pi-ai": aiNative,
		},
	}
}

func addInert(e *engine.Engine, file string, module *goja.Object) {
	specifier := strings.TrimSuffix(strings.TrimPrefix(file, "js/"), ".ts")
	for _, name := range pi.Dialect().Modules[specifier].Inert {
		e.DefineLazy(module, name, true, func() goja.Value {
			return e.CallMethod(e.Require(inertModule).(*goja.Object), "standIn", e.ToJS(name), e.ToJS(specifier))
		})
	}
}

func exportsNative(e *engine.Engine) any {
	return map[string]any{
		"version": pi.Dialect().Upstream,
		"gather": func(require goja.Value, sources *goja.Object) *goja.Object {
			module := e.VM().NewObject()
			for _, file := range sources.Keys() {
				for name := range strings.FieldsSeq(sources.Get(file).String()) {
					e.DefineLazy(module, name, true, func() goja.Value { return e.Call(require, e.ToJS(file)).(*goja.Object).Get(name) })
				}
			}
			return module
		},
		"reportInert": func(name, specifier string) {
			if scope := e.Scope(); scope != nil && scope.Owner != nil {
				scope.Owner.Report(pi.StubSymbol(name, name, specifier))
			}
		},
	}
}

// emptyByDefault lets a module that the spec has just gained load, before anyone has written a file for it.
type emptyByDefault struct{ embed.FS }

func (f emptyByDefault) ReadFile(name string) ([]byte, error) {
	source, err := f.FS.ReadFile(name)
	if err != nil && strings.HasPrefix(name, "js/@") {
		return nil, nil
	}
	return source, err
}
