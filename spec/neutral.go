package spec

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/spec/internal/strict"
)

// The words that stand for what YAML cannot write in a neutral value.
const (
	WordUndefined = "$undefined"
	WordNoop      = "$noop"      // a function that does nothing
	WordArgument1 = "$argument1" // a function that gives back its first argument
	WordArgument2 = "$argument2" // ... or its second
	KeyReturns    = "$returns"   // {$returns: V} is a function that gives V
	KeyStream     = "$stream"    // {$stream: V} is an empty stream whose result is V
)

var neutralWords = []string{WordUndefined, WordNoop, WordArgument1, WordArgument2}

// neutralKind returns the built-in type that a neutral value belongs to.
func neutralKind(v api.Value) string {
	switch v := v.(type) {
	case nil:
		return "undefined"
	case bool:
		return "boolean"
	case float64:
		return "number"
	case []api.Value:
		return "list"
	case string:
		if v == WordUndefined {
			return "undefined"
		} else if slices.Contains(neutralWords, v) {
			return "function"
		}
		return "string"
	case *api.Object:
		if v.Get(KeyReturns) != nil {
			return "function"
		} else if v.Get(KeyStream) != nil {
			return "stream"
		}
		return "object"
	}
	return "null"
}

// Resolve follows aliases to the type that they name.
func (s *Spec) Resolve(t *Type) *Type {
	for range strict.MaxDepth {
		definition, ok := s.Types.Get(t.Name)
		if t.Kind != Named || !ok || definition.Is == nil {
			break
		}
		t = definition.Is
	}
	return t
}

// misfit says why v is not a value of type t, or returns "" when it is one.
func (s *Spec) misfit(v api.Value, t *Type) string {
	if word, ok := v.(string); ok && strings.HasPrefix(word, "$") && !slices.Contains(neutralWords, word) {
		return fmt.Sprintf("%q is not a known word%s", word, strict.Suggest(word, neutralWords))
	}
	kind := neutralKind(v)
	reason := fmt.Sprintf("%s is not %s", strings.Replace(kind, "list", "a list", 1), t)
	for _, alternative := range s.Resolve(t).Alternatives() {
		candidate, detail := s.fitsAlternative(v, kind, alternative)
		if candidate && detail == "" {
			return ""
		} else if candidate {
			reason = detail
		}
	}
	return reason
}

// fitsAlternative reports whether v is of t's kind and, if so, what in it does not fit.
func (s *Spec) fitsAlternative(v api.Value, kind string, t *Type) (candidate bool, detail string) {
	t = s.Resolve(t)
	switch {
	case t.Kind == Union:
		return s.misfit(v, t) == "", ""
	case t.Kind == Literal:
		return v == t.Name, ""
	case t.Kind == Function:
		return kind == "function", ""
	case t.Kind == List && kind == "list":
		for _, item := range v.([]api.Value) {
			detail += s.misfit(item, t.Of[0])
		}
		return true, detail
	case t.Kind == Record && kind == "object":
		for _, item := range v.(*api.Object).All() {
			detail += s.misfit(item, t.Of[0])
		}
		return true, detail
	case t.Kind != Named:
		return false, ""
	}
	if definition, ok := s.Types.Get(t.Name); ok && kind == "object" {
		return true, s.fieldsMisfit(v.(*api.Object), definition.Fields, true)
	}
	switch t.Name {
	case "any", "unknown":
		return true, ""
	case "void": // callers ignore it, so a setter may hand out a no-op dispose
		return kind == "undefined" || v == WordNoop, ""
	case "integer":
		return kind == "number" && v == math.Trunc(v.(float64)), ""
	case "ref":
		return kind == "object", ""
	}
	return t.Name == kind, ""
}

func (s *Spec) fieldsMisfit(object *api.Object, fields Map[*Field], complete bool) string {
	var names []string
	for _, f := range fields {
		name, optional := FieldName(f.Key)
		names = append(names, name)
		if value := object.Get(name); value != nil || complete && !optional {
			if reason := s.misfit(value, f.Value.Type); reason != "" {
				return fmt.Sprintf("in %q, %s", name, reason)
			}
		}
	}
	for name := range object.All() {
		if !slices.Contains(names, name) {
			return fmt.Sprintf("there is no field %q%s", name, strict.Suggest(name, names))
		}
	}
	return ""
}

// Blank returns the emptiest value of a type, in the notation of neutral values.
func (s *Spec) Blank(t *Type) api.Value { return s.blank(t, 0) }

func (s *Spec) blank(t *Type, depth int) api.Value {
	t = s.Resolve(t)
	switch {
	case t.Admits("undefined"), t.Admits("void"), t.Admits("any"), t.Admits("unknown"), depth > strict.MaxDepth:
		return WordUndefined
	case t.Admits("null"):
		return api.Null
	case t.Kind == Union:
		return s.blank(t.Of[0], depth+1)
	case t.Kind == Literal:
		return t.Name
	case t.Kind == List:
		return []api.Value{}
	case t.Kind == Function, t.Is("function"):
		return WordNoop
	case t.Is("string"):
		return ""
	case t.Is("boolean"):
		return false
	case t.Is("number"), t.Is("integer"):
		return 0.0
	case t.Is("stream"):
		return api.ObjectOf(KeyStream, WordUndefined)
	}
	object := &api.Object{}
	if definition, ok := s.Types.Get(t.Name); ok {
		for _, f := range definition.Fields {
			if name, optional := FieldName(f.Key); !optional {
				object.Set(name, s.blank(f.Value.Type, depth+len(definition.Fields)))
			}
		}
	}
	return object
}
