package lower

// For the edits of esbuild's output that need to know where an expression starts and ends.

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"
)

// bodyStart comes before the code that is parsed, which may await and return.
const bodyStart = "async function body() {"

// visitNodes visits nothing if code does not parse. Compiling it will say why.
func visitNodes(code string, visit func(node any)) {
	if program, err := parser.ParseFile(nil, "", bodyStart+code+"\n}", parser.IgnoreRegExpErrors, parser.WithDisableSourceMaps); err == nil {
		walk(reflect.ValueOf(program.Body), visit)
	}
}

// walk visits each node once, before its children. goja has no visitor of its own.
func walk(value reflect.Value, visit func(node any)) {
	switch value.Kind() {
	case reflect.Interface:
		walk(value.Elem(), visit)
	case reflect.Pointer:
		if !value.IsNil() {
			visit(value.Interface())
			walk(value.Elem(), visit)
		}
	case reflect.Slice:
		if _, repeated := value.Interface().([]*ast.VariableDeclaration); !repeated {
			for i := range value.Len() {
				walk(value.Index(i), visit)
			}
		}
	case reflect.Struct:
		for _, field := range value.Fields() {
			if field.CanInterface() {
				walk(field, visit)
			}
		}
	}
}

// insertion is text for a position that [visitNodes] gave.
type insertion struct {
	at   file.Idx
	text string
}

func withInsertions(code string, edits []insertion) string {
	slices.SortStableFunc(edits, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	var edited strings.Builder
	done := 0
	for _, edit := range edits {
		at := int(edit.at) - 1 - len(bodyStart)
		edited.WriteString(code[done:at] + edit.text)
		done = at
	}
	return edited.String() + code[done:]
}
