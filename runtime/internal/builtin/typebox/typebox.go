// Package typebox provides TypeBox, under both of its package names.
package typebox

import (
	"embed"
	"fmt"
	"slices"

	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	"github.com/pikit-dev/pikit/runtime/internal/js/loader"
	"github.com/pikit-dev/pikit/runtime/internal/surface/platform"
	"github.com/pikit-dev/pikit/runtime/internal/values/schema"
)

//go:embed js
var files embed.FS

// Library returns the modules.
func Library() *engine.Library {
	declared := platform.Modules()
	return &engine.Library{
		Name: "typebox", Files: files, Modules: engine.ModulesIn(files, declared),
		Natives: map[string]func(engine.Host) any{"typebox": func(e engine.Host) any {
			return map[string]any{
				"length":     schema.TypeBoxLength,
				"isMultiple": schema.IsTypeBoxMultiple,
				"hasFormat":  schema.HasFormat,
				"lacking": func(module string) *goja.Object {
					return e.Runtime().NewDynamicObject(lacking{e, module, declared[module].Inert})
				},
			}
		}},
	}
}

// lacking is the prototype of a module. It answers for the exports that the spec
// lists as inert, so that hundreds of rare names cost nothing at start.
type lacking struct {
	engine engine.Host
	module string
	names  []string
}

func (l lacking) Has(name string) bool { return slices.Contains(l.names, name) }

func (l lacking) Get(name string) goja.Value {
	if !l.Has(name) {
		return nil
	}
	e := l.engine
	if installed, ok := loader.RequireInstalled(e, l.module).(*goja.Object); ok && installed.Get(name) != nil {
		return installed.Get(name)
	}
	refuse := func() goja.Value {
		message := fmt.Sprintf("%s from %s is not built in; install typebox beside the extension to use it",
			name, l.module)
		if scope := e.Scope(); scope != nil && scope.Owner != nil {
			scope.Owner.Report(api.Diagnostic{Kind: "unsupported_api", Member: name, Message: message})
		}
		panic(e.NewError(api.Errorf(api.NotSupported, "%s", message)))
	}
	// Some of these exports are functions, and some are namespaces of functions.
	return e.Runtime().ToValue(e.Runtime().NewProxy(e.Runtime().ToValue(refuse).(*goja.Object), &goja.ProxyTrapConfig{
		Get: func(target *goja.Object, key string, _ goja.Value) goja.Value {
			if key != "" && key[0] >= 'A' && key[0] <= 'Z' {
				return target
			}
			return target.Get(key)
		},
	}))
}

func (lacking) Set(string, goja.Value) bool { return false }
func (lacking) Delete(string) bool          { return true }
func (lacking) Keys() []string              { return nil }
