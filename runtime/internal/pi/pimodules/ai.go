package pimodules

import (
	"crypto/rand"
	"encoding/hex"

	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	"github.com/pikit-dev/pikit/runtime/internal/surface"
	"github.com/pikit-dev/pikit/runtime/internal/values/loosejson"
	"github.com/pikit-dev/pikit/runtime/internal/values/schema"
)

// ModelLender is the part of a scope's owner that pi-ai uses. Loop only.
type ModelLender interface {
	// Complete asks a model for a whole answer. A failure is an answer too,
	// with the stop reason "error".
	Complete(model, context *api.Object, options api.Ref) (api.Task[*api.Object], error)
	// Models lists the models that Complete can ask.
	Models() []*api.Object
}

func aiNative(e engine.Host) any {
	lender := func() (lender ModelLender) {
		if scope := e.Scope(); scope != nil {
			lender, _ = scope.Owner.(ModelLender)
		}
		return lender
	}
	return map[string]any{
		"models": func() goja.Value {
			if lender() == nil {
				return goja.Undefined()
			}
			return e.ToJS(append([]*api.Object{}, lender().Models()...))
		},
		"complete": func(model, conversation, options goja.Value) goja.Value {
			if lender() == nil {
				e.Check(api.Errorf(api.NotSupported,
					"a model can be asked only from a handler, tool or command, where there is a session"))
			}
			settings, _ := e.FromJS(options).(api.Ref)
			task, err := lender().Complete(copyObject(e, model, "the model"),
				copyObject(e, conversation, "the context"), settings)
			answer, err := surface.ReplyLater(task, err, surface.Reply)
			e.Check(err)
			return e.ToJS(answer)
		},
		"randomHex": func(digits int) string {
			random := make([]byte, digits)
			rand.Read(random)
			return hex.EncodeToString(random)[:digits]
		},
		"repair": loosejson.Repair,
		"partialJson": func() func(string) goja.Value {
			var partial loosejson.Partial
			return func(piece string) goja.Value {
				partial.Append(piece)
				return e.ToJS(partial.Value())
			}
		},
		"validate": func(parameters, arguments goja.Value) goja.Value {
			compiled, err := schema.CompileTolerantly(copyValue(e, parameters))
			e.Check(err)
			coerced := compiled.Coerce(copyValue(e, arguments))
			return e.ToJS(api.ObjectOf("value", coerced, "problems", append([]string{}, compiled.Check(coerced)...)))
		},
	}
}

func copyValue(e engine.Host, v goja.Value) api.Value {
	copied, err := api.Detach(e.FromJS(v))
	e.Check(err)
	return copied
}

func copyObject(e engine.Host, v goja.Value, what string) *api.Object {
	object, isObject := copyValue(e, v).(*api.Object)
	if !isObject {
		panic(e.Runtime().NewTypeError("%s must be an object", what))
	}
	return object
}
