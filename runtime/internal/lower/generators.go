package lower

// esbuild turns an async generator function into a plain one that calls a helper.
// Packages tell functions apart by their prototype, so this gives it back.

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
)

// AsyncGenerators names the global with mark(function, name), and the prototype of generator objects.
const AsyncGenerators = Bridge + "_asyncGenerators"

const generatorHelper = "__asyncGenerator"

type insertion struct {
	at   int
	text string
}

// markGenerators marks the lowered declarations and expressions, but not methods. It adds no line.
func markGenerators(code string) string {
	if !strings.Contains(code, "return "+generatorHelper+"(this") {
		return code
	}
	code = strings.Replace(code, "q, it = {};", "q, it = { __proto__: "+AsyncGenerators+".generatorPrototype };", 1)
	const head = "async function body() {"
	program, err := parser.ParseFile(nil, "", head+code+"\n}", parser.IgnoreRegExpErrors, parser.WithDisableSourceMaps)
	if err != nil {
		return code // compiling will say why
	}
	var edits []insertion
	insert := func(at int, text string) {
		edits = append(edits, insertion{at - program.File.Base() - len(head), text})
	}
	wrapped := map[*ast.FunctionLiteral]bool{}
	wrap := func(value ast.Expression, name string) {
		if function, ok := value.(*ast.FunctionLiteral); ok && isLoweredGenerator(function) && !wrapped[function] {
			wrapped[function] = true
			insert(int(function.Function), AsyncGenerators+".mark(")
			insert(int(function.Body.RightBrace)+1, `, "`+name+`")`)
		}
	}
	walk(reflect.ValueOf(program.Body), func(node any) {
		switch node := node.(type) {
		case *ast.FunctionDeclaration:
			if wrapped[node.Function] = true; isLoweredGenerator(node.Function) {
				insert(int(node.Function.Body.RightBrace)+1, " "+AsyncGenerators+".mark("+node.Function.Name.Name.String()+");")
			}
		case *ast.MethodDefinition:
			wrapped[node.Body] = true
		case *ast.PropertyKeyed:
			if function, ok := node.Value.(*ast.FunctionLiteral); ok && node.Kind != ast.PropertyKindValue {
				wrapped[function] = true
			}
		case *ast.Binding:
			if target, ok := node.Target.(*ast.Identifier); ok {
				wrap(node.Initializer, target.Name.String())
			}
		case *ast.FunctionLiteral:
			wrap(node, "")
		}
	})
	slices.SortFunc(edits, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	var marked strings.Builder
	done := 0
	for _, edit := range edits {
		marked.WriteString(code[done:edit.at] + edit.text)
		done = edit.at
	}
	return marked.String() + code[done:]
}

func isLoweredGenerator(function *ast.FunctionLiteral) bool {
	if len(function.Body.List) != 1 {
		return false
	}
	if statement, ok := function.Body.List[0].(*ast.ReturnStatement); ok {
		if call, ok := statement.Argument.(*ast.CallExpression); ok {
			callee, ok := call.Callee.(*ast.Identifier)
			return ok && callee.Name == generatorHelper
		}
	}
	return false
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

// hasSuperInGenerator goes by esbuild's layout. esbuild leaves that super in a function where it means nothing.
func hasSuperInGenerator(code string) bool {
	if !strings.Contains(code, generatorHelper+"(this") {
		return false
	}
	inside := -1 // the indent of the helper's call
	for line := range strings.Lines(code) {
		text := strings.TrimLeft(line, " ")
		indent := len(line) - len(text)
		switch {
		case inside < 0 && strings.HasPrefix(text, "return "+generatorHelper+"(this"):
			inside = indent
		case indent == inside && text == "});\n":
			inside = -1
		case inside >= 0 && (strings.Contains(text, "super.") || strings.Contains(text, "super[")):
			return true
		}
	}
	return false
}
