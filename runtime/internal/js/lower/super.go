package lower

import (
	"strings"

	"github.com/pikit-dev/pikit/runtime/internal/values/pattern"
)

// goja refuses super in two places, which esbuild can be told to rewrite. These searches go by the
// indentation of esbuild's output. They change no code: a wrong yes only lowers more than it needs to.

var fieldStart = pattern.Lazy(`^(static )?[^\s(]+ = `)

// hasSuperInField looks for super in the initializer of a class's field.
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

// hasSuperInGenerator looks for super in the plain function that an async generator was lowered to.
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
