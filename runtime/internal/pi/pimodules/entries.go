package pimodules

import (
	"slices"
	"strconv"

	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	"github.com/pikit-dev/pikit/runtime/internal/pi/entries"
)

// entriesNative gives JavaScript the agent's own projection of a branch.
func entriesNative(e engine.Host) any {
	over := func(project func(branch []*api.Object) any) any {
		return func(list *goja.Object) goja.Value {
			b := borrowed{e, map[*api.Object]goja.Value{}}
			return b.giveBack(api.MustEncode(project(b.branch(list))))
		}
	}
	return map[string]any{
		"inContext":  over(func(branch []*api.Object) any { return entries.InContext(branch) }),
		"projection": over(func(branch []*api.Object) any { return entries.Projection(branch) }),
		"messages": over(func(branch []*api.Object) any {
			return slices.Concat([]*api.Object{}, entries.Messages(branch[0]))
		}),
	}
}

// borrowed remembers the JavaScript object behind each shallow copy, so that an entry or a
// message that passes through unchanged comes back as the same object, as in pi.
type borrowed struct {
	host      engine.Host
	originals map[*api.Object]goja.Value
}

func (b borrowed) branch(list *goja.Object) []*api.Object {
	branch := make([]*api.Object, list.Get("length").ToInteger())
	for i := range branch {
		branch[i] = b.copy(list.Get(strconv.Itoa(i)).ToObject(b.host.Runtime()), "message", "systemMessage",
			"replacement")
	}
	return branch
}

// copy reads an object's own fields, and those of the objects in the named ones.
func (b borrowed) copy(original *goja.Object, nested ...string) *api.Object {
	copied := &api.Object{}
	for _, key := range original.Keys() {
		value := original.Get(key)
		if inner, isObject := value.(*goja.Object); isObject && slices.Contains(nested, key) {
			copied.Set(key, b.copy(inner))
		} else {
			copied.Set(key, b.host.FromJS(value))
		}
	}
	b.originals[copied] = original
	return copied
}

func (b borrowed) giveBack(v api.Value) goja.Value {
	switch v := v.(type) {
	case []api.Value:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = b.giveBack(item)
		}
		return b.host.Runtime().NewArray(items...)
	case *api.Object:
		if original := b.originals[v]; original != nil {
			return original
		}
		made := b.host.Runtime().NewObject()
		for key, field := range v.All() {
			b.host.Check(made.DefineDataProperty(key, b.giveBack(field), goja.FLAG_TRUE, goja.FLAG_TRUE,
				goja.FLAG_TRUE))
		}
		return made
	}
	return b.host.ToJS(v)
}
