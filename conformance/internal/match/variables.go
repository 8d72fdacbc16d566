package match

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/spec"
)

// Variables are the values that steps have kept, longest name first so that $id does not cut into $idle.
type Variables []variable

type variable struct {
	word  string
	value api.Value
}

// Keep takes values from a result, by their dotted paths.
func (vs *Variables) Keep(paths spec.Map[string], result api.Value) error {
	for _, path := range paths {
		value := follow(result, path.Value)
		if value == nil {
			return fmt.Errorf("the result has no %s to keep: %s", path.Value, Show(result))
		}
		*vs = slices.Insert(*vs, 0, variable{"$" + path.Key, value})
	}
	slices.SortStableFunc(*vs, func(a, b variable) int { return len(b.word) - len(a.word) })
	return nil
}

func follow(v api.Value, path string) api.Value {
	for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		items, _ := v.([]api.Value)
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(items) {
			v = items[i]
		} else {
			object, _ := v.(*api.Object)
			v = object.Get(key)
		}
	}
	return v
}

// Fill puts any kept value in the place of a whole string, and kept text inside strings too.
func (vs Variables) Fill(v api.Value) api.Value {
	return mapText(v, func(text string) api.Value {
		for _, kept := range vs {
			if text == kept.word {
				return kept.value
			} else if part, ok := kept.value.(string); ok {
				text = strings.ReplaceAll(text, kept.word, part)
			}
		}
		return text
	})
}

// ReplaceText returns a copy of v with the replacements made in every string.
func ReplaceText(v api.Value, r *strings.Replacer) api.Value {
	return mapText(v, func(text string) api.Value { return r.Replace(text) })
}

// mapText returns a copy of v with every string changed.
func mapText(v api.Value, change func(string) api.Value) api.Value {
	return api.MapText(v, func(key string) string { return key }, change)
}
