package lower

// esbuild turns an async generator function into a plain one that calls a helper.
// Packages tell functions apart by their prototype, so this gives it back.

import (
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
)

// AsyncGenerators names the global with mark(function, name), and the prototype of generator objects.
const AsyncGenerators = Bridge + "_asyncGenerators"

const generatorHelper = "__asyncGenerator"

// markGenerators marks the lowered declarations and expressions, but not methods. It adds no line.
func markGenerators(code string) string {
	if !strings.Contains(code, "return "+generatorHelper+"(this") {
		return code
	}
	code = strings.Replace(code, "q, it = {};", "q, it = { __proto__: "+AsyncGenerators+".generatorPrototype };", 1)
	var edits []insertion
	insert := func(at file.Idx, text string) { edits = append(edits, insertion{at, text}) }
	wrapped := map[*ast.FunctionLiteral]bool{}
	wrap := func(value ast.Expression, name string) {
		if function, ok := value.(*ast.FunctionLiteral); ok && isLoweredGenerator(function) && !wrapped[function] {
			wrapped[function] = true
			insert(function.Function, AsyncGenerators+".mark(")
			insert(function.Body.RightBrace+1, `, "`+name+`")`)
		}
	}
	visitNodes(code, func(node any) {
		switch node := node.(type) {
		case *ast.FunctionDeclaration:
			if wrapped[node.Function] = true; isLoweredGenerator(node.Function) {
				insert(node.Function.Body.RightBrace+1, " "+AsyncGenerators+".mark("+node.Function.Name.Name.String()+");")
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
	return withInsertions(code, edits)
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
