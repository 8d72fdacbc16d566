package lower

// These edit esbuild's output as text. None adds or removes a line, so its
// source map stays true, and a test guards each against a new esbuild.

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// RegExp names the global constructor that also has the d and v flags.
const RegExp = Bridge + "_RegExp"

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	newerFlags       = pattern("[\"'`][gimsuy]*[dv][dgimsuvy]*[\"'`]\\s*\\)")
	regExpCall       = pattern(`(^|[^\w$.])RegExp\(`)
	fieldStart       = pattern(`^(static )?[^\s(]+ = `)
	hiddenImport     = pattern(`(new )?\bFunction\("\w+", "return import\(\w+\);?"\)`)
	declaringRequire = pattern(`^(?:var|const|let) .*= (?:\w+\()*\(0, ` + Bridge + `\.require\)\("([^"\\]+)"\)[);]`)
)

func mend(code string) string {
	// The helper for async generators drops a finally block at its first await after a break.
	code = strings.Replace(code, `k === "return" ? k`, `k === "return" && v[1] ? k`, 1)
	for _, loweredImport := range []string{"require", "__require"} {
		code = strings.ReplaceAll(code, "Promise.resolve().then(() => __toESM("+loweredImport+"(", Bridge+".import(((")
	}
	if strings.Contains(code, `"return import(`) { // the usual way to hide an import() from a compiler
		code = hiddenImport().ReplaceAllLiteralString(code, Bridge+".import")
	}
	if strings.Contains(code, "RegExp(") && newerFlags().MatchString(code) {
		code = regExpCall().ReplaceAllString(code, "${1}"+RegExp+"(")
	}
	return code
}

// hasSuperInField goes by esbuild's layout: what is indented under a class's member belongs to it.
func hasSuperInField(code string) bool {
	if !strings.Contains(code, "super.") {
		return false
	}
	var open []string // the lines that enclose this one, and itself, by depth
	for line := range strings.Lines(code) {
		text := strings.TrimLeft(line, " ")
		open = append(open[:min(len(open), (len(line)-len(text))/2)], text)
		if !strings.Contains(text, "super.") {
			continue
		}
		for depth := 1; depth < len(open); depth++ {
			if strings.Contains(open[depth-1], "class ") && fieldStart().MatchString(open[depth]) {
				return true
			}
		}
	}
	return false
}

func callsRequire(code, specifier string) bool {
	return strings.Contains(code, "require("+strconv.Quote(specifier)+")")
}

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

// shareHelpers swaps the module helpers at the top of code for the bridge's,
// which need no compiling and keep a namespace live and single.
func shareHelpers(code string) string {
	var head strings.Builder
	copyProps := ""
	for {
		name, isHelper := helperAt(code)
		if !isHelper && !strings.HasPrefix(code, `"use strict";`) {
			break
		}
		statement := code[:statementEnd(code)]
		code = code[len(statement):]
		blank := strings.Repeat("\n", strings.Count(statement, "\n"))
		switch name {
		case "__export", "__reExport", "__toESM", "__toCommonJS":
			statement = "var " + name + " = " + Bridge + "." + name + ";" + blank
		case "__copyProps":
			copyProps = statement
		}
		head.WriteString(statement)
	}
	code = head.String() + code
	if copyProps != "" && !strings.Contains(code, "__copyProps(") {
		code = strings.Replace(code, copyProps, strings.Repeat("\n", strings.Count(copyProps, "\n")), 1)
	}
	return code
}

func helperAt(code string) (name string, ok bool) {
	if !strings.HasPrefix(code, "var __") {
		return "", false
	}
	name, _, _ = strings.Cut(code[len("var "):], " ")
	return name, true
}

// statementEnd finds the end of the first line that closes a top-level statement.
func statementEnd(code string) int {
	end := 0
	for line := range strings.Lines(code) {
		if end += len(line); line[0] != ' ' && strings.HasSuffix(line, ";\n") {
			break
		}
	}
	return end
}
