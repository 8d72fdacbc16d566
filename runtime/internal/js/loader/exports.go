package loader

import (
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
)

// mapped looks a subpath ("./x" or "#x") up in a package's exports or imports,
// and gives the target with its * filled in, or "".
func mapped(field []byte, subpath string, conditions []string) string {
	parsed, err := api.ParseJSON(field)
	if err != nil {
		return ""
	}
	table, _ := parsed.(*api.Object)
	if !hasSubpaths(table) {
		table = api.ObjectOf(".", parsed)
	}
	key, star := bestKey(table, subpath)
	target, _ := choose(table.Get(key), conditions)
	return strings.ReplaceAll(target, "*", star)
}

func hasSubpaths(table *api.Object) bool {
	for key := range table.All() {
		return strings.HasPrefix(key, ".") || strings.HasPrefix(key, "#")
	}
	return false
}

// bestKey prefers an exact key, then the pattern with the longest start, then the longest pattern.
func bestKey(table *api.Object, subpath string) (best, star string) {
	longest := -1
	for key := range table.All() {
		before, after, isPattern := strings.Cut(key, "*")
		if !isPattern && key == subpath {
			return key, "*"
		}
		fits := isPattern && len(subpath) >= len(key) && strings.HasPrefix(subpath, before) &&
			strings.HasSuffix(subpath, after)
		if fits && (len(before) > longest || len(before) == longest && len(key) > len(best)) {
			best, star, longest = key, subpath[len(before):len(subpath)-len(after)], len(before)
		}
	}
	return best, star
}

// choose follows conditions to a target. A null decides that there is none.
func choose(value api.Value, conditions []string) (target string, decided bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case []api.Value:
		for _, choice := range value {
			if target, _ := choose(choice, conditions); target != "" {
				return target, true
			}
		}
		return "", false
	case *api.Object:
		for condition, choice := range value.All() {
			if condition == "default" || slices.Contains(conditions, condition) {
				if target, decided := choose(choice, conditions); decided {
					return target, true
				}
			}
		}
		return "", false
	}
	return "", value == api.Null
}
