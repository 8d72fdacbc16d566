package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
)

// ids numbers the ids of entries and sessions in the order in which they are met. A case
// cannot know them, and can still say which ones are the same.
type ids map[string]string

func (numbers ids) of(id string) string {
	if numbers[id] == "" {
		numbers[id] = fmt.Sprintf("<id %d>", len(numbers)+1)
	}
	return numbers[id]
}

func holdsID(key string, owner *api.Object) bool {
	endings := []string{"EntryId", "EntryIds", "LeafId", "AncestorId", "SessionFile"}
	names := []string{
		"parentId", "targetId", "fromId", "entryId", "leafId", "sessionId", "parentSession", "sessionFile",
	}
	return slices.Contains(names, key) ||
		slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(key, ending) }) ||
		key == "id" && (owner.Get("parentId") != nil || owner.Text("type") == "session")
}

// normalise takes out of a trace what differs from run to run: folders, ports and ids.
func (p *player) normalise(trace *api.Object, numbers ids) *api.Object {
	var visit func(v api.Value, key string, owner *api.Object) api.Value
	visit = func(v api.Value, key string, owner *api.Object) api.Value {
		switch v := v.(type) {
		case string:
			if v != "" && holdsID(key, owner) {
				return numbers.of(v)
			} else if arguments, err := parsedArguments(key, v); err == nil {
				return api.ObjectOf("json", visit(arguments, "", nil))
			}
			return p.shorten.Replace(v)
		case []api.Value:
			items := make([]api.Value, len(v))
			for i, item := range v {
				items[i] = visit(item, key, owner)
			}
			return items
		case *api.Object:
			// By name, so that the numbers do not depend on the order of keys.
			changed := v.Clone()
			for _, name := range slices.Sorted(maps.Keys(maps.Collect(v.All()))) {
				changed.Set(name, visit(v.Get(name), name, v))
			}
			return changed
		}
		return v
	}
	return visit(trace, "", nil).(*api.Object)
}

// parsedArguments reads the JSON text in which a request holds a call's arguments, whose spacing is free.
func parsedArguments(key, text string) (api.Value, error) {
	if key != "arguments" {
		return nil, errors.ErrUnsupported
	}
	return api.ParseJSON([]byte(text))
}
