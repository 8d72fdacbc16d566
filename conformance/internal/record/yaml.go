package record

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/api"
)

// width is where lines are broken, if they can be.
const width = 120

var plainText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(--)?[A-Za-z_$<][\w$<>./-]*( [\w$<>./][\w$<>./-]*)*$`)
})

// YAML writes a mapping's entries at an indent, each on one line if it fits there.
func YAML(mapping *api.Object, indent string) (lines []string) {
	for key, value := range mapping.All() {
		if value != nil {
			lines = append(lines, block(indent+flow(key)+":", value, indent+"  ")...)
		}
	}
	return lines
}

// block writes a value after head, which is a key or a dash. Lines of its own begin with indent.
func block(head string, v api.Value, indent string) []string {
	items, isList := v.([]api.Value)
	mapping, isMapping := v.(*api.Object)
	var lines []string
	switch line := head + " " + flow(v); {
	case len(line) <= width || len(items) == 0 && mapping.Len() == 0:
		return []string{line}
	case isMapping:
		lines = YAML(mapping, indent)
	case isList && !slices.ContainsFunc(items, func(item api.Value) bool { return api.KindOf(item) != api.KindOf("") }):
		lines = wrapped(items, indent)
	default:
		for _, item := range items {
			lines = append(lines, block(indent+"-", item, indent+"  ")...)
		}
	}
	if strings.HasSuffix(head, "-") {
		lines[0] = head + " " + strings.TrimPrefix(lines[0], indent)
		return lines
	}
	return append([]string{head}, lines...)
}

func wrapped(items []api.Value, indent string) []string {
	lines := []string{indent + "[" + flow(items[0])}
	for _, item := range items[1:] {
		last := &lines[len(lines)-1]
		if text := flow(item); len(*last)+len(text)+len(", ]") <= width {
			*last += ", " + text
		} else {
			*last += ","
			lines = append(lines, indent+" "+text)
		}
	}
	lines[len(lines)-1] += "]"
	return lines
}

func flow(v api.Value) string {
	var parts []string
	switch v := v.(type) {
	case []api.Value:
		for _, item := range v {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *api.Object:
		for key, value := range v.All() {
			if value != nil {
				parts = append(parts, flow(key)+": "+flow(value))
			}
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case string:
		reserved := []string{"true", "false", "null", "yes", "no", "on", "off", "y", "n", "<<"}
		if plainText().MatchString(v) && !slices.Contains(reserved, strings.ToLower(v)) {
			return v
		}
	}
	text, _ := api.MarshalJSON(v) // it came from JSON or YAML
	if _, isNumber := v.(float64); isNumber && !strings.Contains(string(text), ".") {
		return strings.Replace(string(text), "e", ".0e", 1) // without a point, YAML takes it for text
	}
	return string(text)
}
