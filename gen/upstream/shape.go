package upstream

import (
	"maps"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/spec"
)

// The kinds of value that are not written as themselves.
const (
	kindAny       = "any"
	kindList      = "list"
	kindObject    = "object"
	kindFunction  = "function"
	kindUndefined = "undefined"
)

var undefined = &spec.Type{Name: "undefined"}

// scope gives the names in types their meaning.
type scope struct {
	types map[string]spec.InventoryType
	// owners holds the keys of the spec's owners by their upstream names. An
	// owner's fields are members, and are looked at as such.
	owners map[string]string
}

func inventoryScope(s *spec.Spec, inventory *spec.Inventory) scope {
	in := scope{inventory.Types, map[string]string{}}
	for _, owner := range s.Owners {
		in.owners[owner.Value.UpstreamName] = owner.Key
	}
	return in
}

func specScope(s *spec.Spec) scope {
	in := scope{types: map[string]spec.InventoryType{}}
	for _, d := range s.Types {
		in.types[d.Key] = spec.InventoryType{Is: d.Value.Is, Fields: fieldTypes(d.Value.Fields)}
	}
	return in
}

func fieldTypes(fields spec.Map[*spec.Field]) map[string]*spec.Type {
	types := map[string]*spec.Type{}
	for _, f := range fields {
		types[f.Key] = f.Value.Type
	}
	return types
}

// shape is a type with its aliases followed and its alternatives sorted by kind.
// Names play no part in it, so a type that was renamed, moved or split into a
// union keeps its shape.
type shape struct {
	// kinds holds primitives, 'literals' and the kinds above, sorted.
	kinds   []string
	items   []*spec.Type // of lists
	values  []*spec.Type // of records
	calls   []*spec.Signature
	objects []string
	// vague is set when an object's fields are not known.
	vague bool
}

func (in scope) shape(types ...*spec.Type) shape {
	var sh shape
	followed := map[string]bool{}
	for queue := slices.Clone(types); len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		definition, defined := in.types[t.Name]
		switch {
		case t.Kind == spec.Union:
			queue = append(queue, t.Of...)
		case t.Kind != spec.Named || !defined:
			sh.add(t)
		case followed[t.Name]:
		case definition.Is != nil:
			followed[t.Name], queue = true, append(queue, definition.Is)
		default:
			followed[t.Name], sh.kinds, sh.objects = true, append(sh.kinds, kindObject), append(sh.objects, t.Name)
		}
	}
	slices.Sort(sh.kinds)
	sh.kinds = slices.Compact(sh.kinds)
	return sh
}

func (sh *shape) add(t *spec.Type) {
	kind := t.Name
	switch {
	case t.Kind == spec.Literal:
		kind = t.String()
	case t.Kind == spec.List:
		kind, sh.items = kindList, append(sh.items, t.Of[0])
	case t.Kind == spec.Record:
		kind, sh.values, sh.vague = kindObject, append(sh.values, t.Of[0]), true
	case t.Kind == spec.Function:
		kind, sh.calls = kindFunction, append(sh.calls, t.Signature)
	case kind == "void":
		kind = kindUndefined
	case kind == "integer":
		kind = "number"
	case kind == "unknown":
		kind = kindAny
	case !slices.Contains([]string{kindAny, kindFunction, kindUndefined, "null", "boolean", "number", "string"}, kind):
		kind, sh.vague = kindObject, true
	}
	sh.kinds = append(sh.kinds, kind)
}

func isLiteral(kind string) bool { return strings.HasPrefix(kind, "'") }

func (sh shape) has(kind string) bool { return slices.Contains(sh.kinds, kind) }

func (sh shape) only(kind string) bool { return len(sh.kinds) == 1 && sh.has(kind) }

// beyond lists the kinds of sh that other does not admit.
func (sh shape) beyond(other shape) []string {
	return slices.DeleteFunc(slices.Clone(sh.kinds), func(kind string) bool {
		return other.has(kindAny) || other.has(kind) || isLiteral(kind) && other.has("string")
	})
}

// arity is the most parameters that any overload has.
func (sh shape) arity() int {
	most := 0
	for _, call := range sh.calls {
		most = max(most, len(call.Params))
	}
	return most
}

// param joins the overloads' parameters at one position. One that may be left out admits undefined.
func (sh shape) param(i int) (name string, types []*spec.Type) {
	for _, call := range sh.calls {
		if i < len(call.Params) {
			name, types = call.Params[i].Name, append(types, call.Params[i].Type)
		}
		if i >= len(call.Params) || call.Params[i].Optional {
			types = append(types, undefined)
		}
	}
	return name, types
}

func (sh shape) result() (types []*spec.Type, async bool) {
	for _, call := range sh.calls {
		types, async = append(types, call.Result), async || call.Async
	}
	return types, async
}

// field is a field of an object type, or of a union of them.
type field struct {
	types    []*spec.Type
	optional bool
	// declaredBy names the type that declares it, when only one does.
	declaredBy string
	// partial says that some types of the union lack it.
	partial bool
}

// admitted returns the field's types, with undefined if it may be missing.
func (f field) admitted() []*spec.Type {
	if f.optional {
		return append(slices.Clone(f.types), undefined)
	}
	return f.types
}

// fields joins the fields of the shape's objects. One that some of them lack is optional.
func (in scope) fields(sh shape) map[string]field {
	joined, counts := map[string]field{}, map[string]int{}
	for _, object := range sh.objects {
		if in.owners[object] != "" {
			continue
		}
		for name, f := range in.declared(object, map[string]bool{}) {
			if earlier, ok := joined[name]; ok {
				f.types, f.optional = slices.Concat(earlier.types, f.types), earlier.optional || f.optional
				if earlier.declaredBy != f.declaredBy {
					f.declaredBy = ""
				}
			}
			joined[name] = f
			counts[name]++
		}
	}
	for name, f := range joined {
		f.partial = counts[name] < len(sh.objects)
		f.optional = f.optional || f.partial
		joined[name] = f
	}
	return joined
}

// declared returns one type's fields, with those that it inherits from anything but an owner.
func (in scope) declared(name string, seen map[string]bool) map[string]field {
	seen[name] = true
	definition, fields := in.types[name], map[string]field{}
	if definition.Is != nil {
		return in.fields(in.shape(definition.Is))
	}
	for _, base := range definition.Extends {
		if !seen[base] && in.owners[base] == "" && in.types[base].Is == nil {
			maps.Copy(fields, in.declared(base, seen))
		}
	}
	for key, t := range definition.Fields {
		key, optional := spec.FieldName(key)
		fields[key] = field{types: []*spec.Type{t}, optional: optional, declaredBy: name}
	}
	return fields
}

// member is an upstream member, placed under one of the spec's owners.
type member struct {
	field
	owner, name string
}

// members returns an inventory's members by their IDs in the spec.
func (in scope) members(s *spec.Spec) map[string]member {
	members := map[string]member{}
	for _, owner := range s.Owners {
		for name, f := range in.declared(owner.Value.UpstreamName, map[string]bool{}) {
			id := owner.Value.Path + "." + name
			if _, inherited := members[id]; !inherited {
				members[id] = member{f, owner.Key, name}
			}
		}
	}
	return members
}

// payload returns an event's fields, but for the type that every event has.
func (in scope) payload(e spec.InventoryEvent) map[string]field {
	fields := in.fields(in.shape(e.Payload))
	delete(fields, "type")
	return fields
}

// oneOf returns the union of types, with each alternative once.
func oneOf(types []*spec.Type) *spec.Type {
	union, seen := &spec.Type{Kind: spec.Union}, map[string]bool{}
	for _, t := range types {
		for _, alternative := range t.Alternatives() {
			if text := alternative.String(); !seen[text] {
				seen[text], union.Of = true, append(union.Of, alternative)
			}
		}
	}
	if len(union.Of) == 1 {
		return union.Of[0]
	}
	return union
}
