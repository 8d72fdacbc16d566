package strict

import (
	"reflect"
	"slices"

	"github.com/pikit-dev/pikit/api"
)

// Name is text that remembers where it was written.
type Name struct {
	Text string
	Pos  Pos
}

func (name *Name) decodeFrom(d decoder, n *node) {
	name.Pos = n.pos
	d.decodeScalar(n, reflect.ValueOf(&name.Text).Elem())
}

// JSONSchemaAlias makes a Name a string in the generated schemas.
func (Name) JSONSchemaAlias() any { return "" }

// Texts returns the names without their places.
func Texts(names []Name) []string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = name.Text
	}
	return texts
}

// Map is a mapping in the order in which it was written.
type Map[T any] []Entry[T]

// Entry is one pair of a [Map].
type Entry[T any] struct {
	Key   string
	Pos   Pos
	Value T
}

func (m *Map[T]) decodeFrom(d decoder, n *node) {
	if !d.expect(n, n.isMapping() || n.scalar == api.Null, "a mapping") {
		return
	}
	earlierFiles := *m
	for i, key := range n.keys {
		if first := earlierFiles.find(key.text); first >= 0 {
			d.problems.Add(key.pos, "duplicate key %q; it is first at %s, so remove or rename one", key.text,
				earlierFiles[first].Pos)
			continue
		}
		entry := Entry[T]{Key: key.text, Pos: key.pos}
		d.decode(n.items[i], reflect.ValueOf(&entry.Value).Elem(), key.pos)
		*m = append(*m, entry)
	}
}

func (m Map[T]) find(key string) int {
	return slices.IndexFunc(m, func(e Entry[T]) bool { return e.Key == key })
}

// Get returns the value of key.
func (m Map[T]) Get(key string) (value T, ok bool) {
	if i := m.find(key); i >= 0 {
		return m[i].Value, true
	}
	return value, false
}

// Keys returns the keys in order.
func (m Map[T]) Keys() []string {
	keys := make([]string, len(m))
	for i, e := range m {
		keys[i] = e.Key
	}
	return keys
}

// JSONSchemaAlias makes a Map an object in the generated schemas.
func (Map[T]) JSONSchemaAlias() any { return map[string]T{} }
