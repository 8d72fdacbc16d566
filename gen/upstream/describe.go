package upstream

import (
	"slices"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/spec"
)

// This file words upstream's types, and their neutral values, for a new entry of the spec.

var primitives = []string{
	"any", "boolean", "function", "null", "number", "object", "ref", "string", "undefined", "void", "AbortSignal",
}

// describe keeps the names that the spec has too. Other data is an object, and what has methods a ref.
func (v *verifier) describe(t *spec.Type, trail ...string) *spec.Type {
	return rewritten(t, func(name string) *spec.Type {
		named := &spec.Type{Name: name}
		definition, defined := v.release.Types[name]
		_, shared := v.Types.Get(name)
		switch {
		case slices.Contains(primitives, name), shared && v.fits([]*spec.Type{named}, []*spec.Type{named}, false, 1):
			return named
		case v.theirs.owners[name] != "":
			return &spec.Type{Name: v.theirs.owners[name]}
		case slices.Contains(trail, name):
			return &spec.Type{Name: "any"}
		case definition.Is != nil:
			return v.describe(definition.Is, append(trail, name)...)
		case !defined || v.hasMethods(name):
			return &spec.Type{Name: "ref"}
		}
		return &spec.Type{Name: "object"}
	})
}

func (v *verifier) hasMethods(name string) bool {
	for _, f := range v.theirs.declared(name, map[string]bool{}) {
		if !f.optional && v.theirs.shape(f.types...).only(kindFunction) {
			return true
		}
	}
	return false
}

// signatureOf joins a method's overloads into one.
func (v *verifier) signatureOf(method shape) *spec.Signature {
	results, async := method.result()
	signature := &spec.Signature{Result: v.describe(oneOf(results)), Async: async}
	taken := map[string]bool{}
	for i := range method.arity() {
		name, types := method.param(i)
		for taken[name] {
			name += "2"
		}
		taken[name] = true
		given := slices.DeleteFunc(slices.Clone(types), func(t *spec.Type) bool { return t == undefined })
		signature.Params = append(signature.Params,
			spec.Param{Name: name, Optional: len(given) < len(types), Type: v.describe(oneOf(given))})
	}
	return signature
}

// neutral returns the emptiest value that fits both upstream's type and its description.
func (v *verifier) neutral(types []*spec.Type, described *spec.Type) api.Value {
	if slices.ContainsFunc(described.Alternatives(),
		func(t *spec.Type) bool { return t.Kind == spec.Named && !slices.Contains(primitives, t.Name) }) {
		return v.Blank(described)
	}
	return v.blank(types, 0)
}

// deepestBlank ends the descent into types that hold themselves.
const deepestBlank = 4

// blank gives an object its required fields, so that reading them does not throw.
func (v *verifier) blank(types []*spec.Type, depth int) api.Value {
	sh := v.theirs.shape(types...)
	switch {
	case sh.has(kindUndefined), sh.has(kindAny), len(sh.kinds) == 0, depth > deepestBlank:
		return spec.WordUndefined
	case sh.has("null"):
		return api.Null
	case sh.has("boolean"):
		return false
	case sh.has("string"):
		return ""
	case sh.has("number"):
		return 0.0
	case sh.has(kindList):
		return []api.Value{}
	case isLiteral(sh.kinds[0]):
		return sh.kinds[0][1 : len(sh.kinds[0])-1]
	case sh.has(kindFunction):
		results, _ := sh.result()
		if result := v.blank(results, depth+1); result != spec.WordUndefined {
			return api.ObjectOf(spec.KeyReturns, result)
		}
		return spec.WordNoop
	}
	object := &api.Object{}
	sh.objects = sh.objects[:min(len(sh.objects), 1)]
	fields := v.theirs.fields(sh)
	for _, name := range sortedKeys(fields) {
		if !fields[name].optional {
			object.Set(name, v.blank(fields[name].types, depth+1))
		}
	}
	return object
}
