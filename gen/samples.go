package gen

import (
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/spec"
)

// This file turns types and neutral values into what fixtures pass and expect.

// typescript writes a value, in the notation of neutral values, as an expression.
func typescript(v api.Value) string {
	switch v {
	case nil, spec.WordUndefined:
		return "undefined"
	case spec.WordNoop:
		return "() => {}"
	case spec.WordArgument1:
		return "(a) => a"
	case spec.WordArgument2:
		return "(_, b) => b"
	}
	var parts []string
	switch v := v.(type) {
	case []api.Value:
		for _, item := range v {
			parts = append(parts, typescript(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *api.Object:
		if result := v.Get(spec.KeyReturns); result != nil {
			return "() => (" + typescript(result) + ")"
		} else if result := v.Get(spec.KeyStream); result != nil {
			return "emptyStream(" + typescript(result) + ")"
		}
		for key, value := range v.All() {
			parts = append(parts, key+": "+typescript(value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	text, _ := api.MarshalJSON(v) // a scalar from YAML always has a JSON form
	return string(text)
}

// observed is what the kit's reveal() makes of a neutral value.
func observed(v api.Value) api.Value {
	switch v {
	case nil, spec.WordUndefined:
		return "<undefined>"
	case spec.WordNoop:
		return api.ObjectOf("<returns>", "<undefined>")
	case spec.WordArgument1:
		return api.ObjectOf("<returns>", "first")
	case spec.WordArgument2:
		return api.ObjectOf("<returns>", "second")
	}
	switch v := v.(type) {
	case []api.Value:
		list := make([]api.Value, len(v))
		for i, item := range v {
			list[i] = observed(item)
		}
		return list
	case *api.Object:
		if result := v.Get(spec.KeyReturns); result != nil {
			return api.ObjectOf("<returns>", observed(result))
		} else if result := v.Get(spec.KeyStream); result != nil {
			return api.ObjectOf("<stream>", []api.Value{}, "result", observed(result))
		}
		object := &api.Object{}
		for key, value := range v.All() {
			// A sentence in a neutral value explains it, and each host words its own.
			if text, ok := value.(string); ok && strings.HasSuffix(text, ".") {
				object.Set(key, "$string")
			} else {
				object.Set(key, observed(value))
			}
		}
		return object
	}
	return v
}

// sample returns a value of type t that is told apart from an empty or missing one.
func sample(s *spec.Spec, t *spec.Type, name string) api.Value {
	t = flatten(s, t)[0]
	switch {
	case t.Kind == spec.List:
		return []api.Value{sample(s, t.Of[0], name)}
	case t.Kind == spec.Record:
		return api.ObjectOf("sample", sample(s, t.Of[0], name))
	case t.Is("string"):
		return "sample " + name
	case t.Is("boolean"):
		return true
	case t.Is("number"), t.Is("integer"):
		return float64(len(name))
	case t.Is("object"), t.Is("any"):
		return api.ObjectOf("sample", name)
	}
	return s.Blank(t)
}
