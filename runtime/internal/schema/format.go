package schema

import (
	"sync"

	"github.com/pikit-dev/pikit/api"
)

// formats holds a *Schema for each format that was asked about.
var formats sync.Map

// HasFormat reports whether text has a format of JSON Schema, such as "date-time".
// Any text has a format that is unknown.
func HasFormat(text, format string) bool {
	if format == "url" {
		format = "iri"
	}
	known, ok := formats.Load(format)
	if !ok {
		compiled, err := Compile(api.ObjectOf("format", format))
		if err != nil {
			return true
		}
		known, _ = formats.LoadOrStore(format, compiled)
	}
	return accepts(known.(*Schema).root, text)
}
