package spec

import (
	"slices"
	"strings"
)

// Kind is the form of a [Type].
type Kind int

// The kinds of type.
const (
	Named    Kind = iota // a built-in type, a definition or an owner
	Literal              // 'text'
	List                 // T[]
	Record               // Record<T>
	Union                // A | B
	Function             // (a: A) => R
)

// builtinTypes need no definition. "object" is copied data of any shape, "ref"
// an object that stays in JavaScript, "unknown" any value that is not copied,
// and "stream" an async iterable with result().
var builtinTypes = []string{
	"any", "boolean", "function", "integer", "null", "number", "object", "ref",
	"stream", "string", "undefined", "unknown", "void", "AbortSignal",
}

// Type is written in a small subset of TypeScript.
type Type struct {
	Kind Kind
	// Name is the name of a Named type or the text of a Literal.
	Name string
	// Of holds a Union's alternatives, or the one element type of a List or Record.
	Of        []*Type
	Signature *Signature
}

// Signature is written "(name: T, optional?: T) => R" or "... => Promise<R>".
type Signature struct {
	Params []Param
	Result *Type
	Async  bool
}

// Param is one parameter of a [Signature].
type Param struct {
	Name     string
	Optional bool
	Type     *Type
}

// Is reports whether t is the named type.
func (t *Type) Is(name string) bool { return t.Kind == Named && t.Name == name }

// Alternatives returns the members of a union, or t alone.
func (t *Type) Alternatives() []*Type {
	if t.Kind == Union {
		return t.Of
	}
	return []*Type{t}
}

// Admits reports whether the named type is one of t's alternatives.
func (t *Type) Admits(name string) bool {
	return slices.ContainsFunc(t.Alternatives(), func(a *Type) bool { return a.Is(name) })
}

func (t *Type) String() string {
	switch t.Kind {
	case Literal:
		return "'" + t.Name + "'"
	case List:
		return t.Of[0].grouped() + "[]"
	case Record:
		return "Record<" + t.Of[0].String() + ">"
	case Function:
		return t.Signature.String()
	case Union:
		parts := make([]string, len(t.Of))
		for i, alternative := range t.Of {
			parts[i] = alternative.grouped()
		}
		return strings.Join(parts, " | ")
	}
	return t.Name
}

func (t *Type) grouped() string {
	if t.Kind == Union || t.Kind == Function {
		return "(" + t.String() + ")"
	}
	return t.String()
}

func (s *Signature) String() string {
	params := make([]string, len(s.Params))
	for i, p := range s.Params {
		params[i] = p.Name
		if p.Optional {
			params[i] += "?"
		}
		params[i] += ": " + p.Type.String()
	}
	result := s.Result.String()
	if s.Async {
		result = "Promise<" + result + ">"
	}
	return "(" + strings.Join(params, ", ") + ") => " + result
}

// JSONSchemaAlias makes a Type a string in the generated schemas.
func (Type) JSONSchemaAlias() any { return "" }

// JSONSchemaAlias makes a Signature a string in the generated schemas.
func (Signature) JSONSchemaAlias() any { return "" }

// MarshalText implements encoding.TextMarshaler.
func (t *Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }
