package lower

// What V8 does for all code, and would cost too much here, is done for the few files that ask for it.

import (
	"strings"

	"github.com/dop251/goja/ast"
)

// LastMatch names the global function that notes the result of an exec. Its first reading adds RegExp.$1 and its like.
const LastMatch = Bridge + "_lastMatch"

// Stack names the global function that gives its caller's stack, through Error.prepareStackTrace.
const Stack = Bridge + "_stack"

var lastMatchRead = pattern(`\bRegExp(\.(\$[1-9_]|lastMatch|lastParen|leftContext|rightContext)\b|\["\$)`)

func withV8Extras(code string) string {
	if strings.Contains(code, "Error.prepareStackTrace = ") {
		code = strings.ReplaceAll(code, "new Error().stack", Stack+"()")
	}
	if !readsLastMatch(code) {
		return code
	}
	const strict = `"use strict";`
	rest, isStrict := strings.CutPrefix(noteExecs(code), strict)
	if isStrict {
		return strict + LastMatch + ";" + rest
	}
	return LastMatch + ";" + rest
}

func readsLastMatch(code string) bool {
	for line := range strings.Lines(code) {
		if strings.Contains(line, "RegExp") && lastMatchRead().MatchString(line) {
			return true
		}
	}
	return false
}

// noteExecs watches the calls, because replacing exec itself would put every match on goja's quadratic path.
func noteExecs(code string) string {
	var edits []insertion
	visitNodes(code, func(node any) {
		if call, ok := node.(*ast.CallExpression); ok {
			if callee, ok := call.Callee.(*ast.DotExpression); ok && callee.Identifier.Name == "exec" && startsBare(callee) {
				edits = append(edits, insertion{call.Idx0(), LastMatch + "("}, insertion{call.RightParenthesis + 1, ")"})
			}
		}
	})
	return withInsertions(code, edits)
}

// startsBare is false if an expression may open with a parenthesis, which its position leaves out.
func startsBare(expression ast.Expression) bool {
	switch expression := expression.(type) {
	case *ast.DotExpression:
		return startsBare(expression.Left)
	case *ast.PrivateDotExpression:
		return startsBare(expression.Left)
	case *ast.BracketExpression:
		return startsBare(expression.Left)
	case *ast.CallExpression:
		return startsBare(expression.Callee)
	case *ast.Identifier, *ast.RegExpLiteral, *ast.ThisExpression, *ast.NewExpression:
		return true
	}
	return false
}
