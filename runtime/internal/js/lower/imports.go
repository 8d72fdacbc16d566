package lower

import (
	"regexp"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/pikit-dev/pikit/runtime/internal/values/pattern"
)

// esbuild lowers import(X) to Promise.resolve().then(() => __toESM(require(X))).
const loweredImport = "Promise.resolve().then(() => __toESM"

// unbundledRequire takes the place of that require in a module that awaits, so that
// esbuild's second pass does not bundle what is imported later.
const unbundledRequire = Bridge + "_require"

// routeImports sends each lowered import() through the bridge, which can load a module that
// awaits. It returns the specifiers that the module imports in that way only.
func (e *editor) routeImports() (onlyDynamic map[string]bool) {
	onlyDynamic = map[string]bool{}
	lowered := map[any]bool{}
	for _, node := range e.nodes {
		if require := requireInLoweredImport(node); require != nil {
			lowered[require] = true
			onlyDynamic[textOf(require.ArgumentList[0])] = true
			e.replace(node.(ast.Node).Idx0(), require.LeftParenthesis, Bridge+".import((")
		}
	}
	for _, node := range e.nodes {
		callee, arguments := callOf(node)
		if isName(callee, "require") && len(arguments) == 1 && !lowered[node] {
			delete(onlyDynamic, textOf(arguments[0]))
		}
	}
	return onlyDynamic
}

// requireInLoweredImport returns nil unless node is a lowered import().
func requireInLoweredImport(node any) *ast.CallExpression {
	then, reactions := callOf(node)
	resolve, _ := callOf(objectOf(then, "then"))
	if len(reactions) != 1 || !isName(objectOf(resolve, "resolve"), "Promise") {
		return nil
	}
	arrow, isArrow := reactions[0].(*ast.ArrowFunctionLiteral)
	if !isArrow {
		return nil
	}
	body, isExpression := arrow.Body.(*ast.ExpressionBody)
	if !isExpression {
		return nil
	}
	toESM, modules := callOf(body.Expression)
	if len(modules) == 0 || !strings.HasPrefix(nameOf(toESM), "__toESM") { // a second pass may number the name
		return nil
	}
	require, isCall := modules[0].(*ast.CallExpression)
	if !isCall || len(require.ArgumentList) == 0 {
		return nil
	}
	if isName(require.Callee, "require") || isName(require.Callee, unbundledRequire) {
		return require
	}
	return nil
}

var importingBody = pattern.Lazy(`^return import\((\w+)\);?$`)

// routeHiddenImports replaces new Function("s", "return import(s)"), the usual way to hide an
// import() from a compiler. goja could not compile that body.
func (e *editor) routeHiddenImports() {
	if e.declares("Function") {
		return
	}
	for _, node := range e.nodes {
		callee, arguments := callOf(node)
		if !isName(callee, "Function") || len(arguments) != 2 {
			continue
		}
		match := importingBody().FindStringSubmatch(textOf(arguments[1]))
		if match != nil && match[1] == textOf(arguments[0]) {
			e.replace(node.(ast.Node).Idx0(), node.(ast.Node).Idx1(), Bridge+".import")
		}
	}
}

var declaringRequire = pattern.Lazy(
	`^(?:var|const|let) .*= (?:\w+\()*\(0, ` + regexp.QuoteMeta(Bridge) + `\.require\)\("([^"\\]+)"\)[);]`)

// topLevelRequires is a guess from the text, which only decides what is compiled ahead of its use.
func topLevelRequires(code string) []string {
	var specifiers []string
	for line := range strings.Lines(code) {
		if line[0] != ' ' && strings.Contains(line, Bridge+".require)(") {
			if match := declaringRequire().FindStringSubmatch(line); match != nil {
				specifiers = append(specifiers, match[1])
			}
		}
	}
	return specifiers
}
