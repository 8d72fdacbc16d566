package osio

import (
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding/unicode"

	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

// Fields is an object whose keys keep their order: names and values alternate.
type Fields []any

// ToJS builds plain JavaScript data. Bytes become an ArrayBuffer, which takes them over. Loop only.
func ToJS(e engine.Host, value any) goja.Value {
	vm := e.Runtime()
	switch value := value.(type) {
	case nil:
		return goja.Undefined()
	case []byte:
		return vm.ToValue(vm.NewArrayBuffer(value))
	case []string:
		return array(e, value)
	case []float64:
		return array(e, value)
	case []Fields:
		return array(e, value)
	case []any:
		return array(e, value)
	case map[string]int:
		var fields Fields
		for _, name := range slices.Sorted(maps.Keys(value)) {
			fields = append(fields, name, value[name])
		}
		return ToJS(e, fields)
	case Fields:
		object := vm.NewObject()
		for i := 0; i < len(value); i += 2 {
			e.Check(object.Set(value[i].(string), ToJS(e, value[i+1])))
		}
		return object
	}
	return vm.ToValue(value)
}

func array[T any](e engine.Host, items []T) goja.Value {
	converted := make([]any, len(items))
	for i, item := range items {
		converted[i] = ToJS(e, item)
	}
	return e.Runtime().NewArray(converted...)
}

// Bytes copies a string, as UTF-8, or the contents of a typed array. Loop only.
func Bytes(e engine.Host, value goja.Value) []byte {
	if text, ok := value.(goja.String); ok {
		return []byte(text.String())
	}
	var shared []byte
	e.Check(e.Runtime().ExportTo(value, &shared))
	return slices.Clone(shared)
}

// Text decodes UTF-8, with U+FFFD for what is malformed.
func Text(data []byte) string {
	if !utf8.Valid(data) {
		data, _ = unicode.UTF8.NewDecoder().Bytes(data) // it replaces, and never fails
	}
	return string(data)
}
