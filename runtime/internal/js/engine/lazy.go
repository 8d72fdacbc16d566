package engine

import (
	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/api"
)

// smallNodes is the size up to which copying a value costs less than putting that off.
const smallNodes = 48

// Lazy is data whose large parts are copied into JavaScript only when they are read. It is
// copied once, so the data must not change, and it belongs to one VM. Loop only.
type Lazy struct {
	Value api.Value
	made  goja.Value
}

// LiveValue implements [api.Live].
func (*Lazy) LiveValue() {}

// Read returns the data as JavaScript has left it, or nil if JavaScript never had it.
func (l *Lazy) Read(e *VM) (api.Value, error) {
	if l.made == nil {
		return nil, nil
	}
	return e.Copy(l.made)
}

func (l *Lazy) in(e *VM, depth int) goja.Value {
	if l.made == nil {
		l.made = e.lazily(l.Value, depth)
	}
	return l.made
}

func (e *VM) lazily(v api.Value, depth int) goja.Value {
	if depth > api.MaxDepth {
		e.Check(api.ErrTooDeep)
	}
	if list, isList := v.([]api.Value); isList {
		items := make([]any, len(list))
		for i, item := range list {
			items[i] = e.lazily(item, depth+1)
		}
		return e.vm.NewArray(items...)
	}
	fields, _ := v.(*api.Object)
	if fields == nil {
		return e.toJS(v, depth)
	}
	object := e.vm.CreateObject(nil)
	for key, value := range fields.All() {
		if nodesLeft(value, smallNodes) >= 0 {
			e.Check(object.Set(key, e.toJS(value, depth+1)))
			continue
		}
		part, wrapped := value.(*Lazy)
		if !wrapped {
			part = &Lazy{Value: value}
		}
		DefineLazy(e, object, key, true, func() goja.Value { return part.in(e, depth+1) })
	}
	e.Check(object.SetPrototype(e.objectPrototype))
	return object
}

// nodesLeft takes the size of v from budget, and stops counting once that is negative.
func nodesLeft(v api.Value, budget int) int {
	switch v := v.(type) {
	case *Lazy:
		return nodesLeft(v.Value, budget)
	case []api.Value:
		for i := 0; i < len(v) && budget >= 0; i++ {
			budget = nodesLeft(v[i], budget-1)
		}
	case *api.Object:
		for _, value := range v.All() {
			if budget < 0 {
				break
			}
			budget = nodesLeft(value, budget-1)
		}
	}
	return budget
}
