package schema

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/pikit-dev/pikit/api"
)

// descend applies a schema to one property or item.
func (w *walk) descend(r *verdict, n *node, step string, part api.Value) {
	r.include(w.check(n, part, &place{r.at, step}).problems)
	r.evaluated = append(r.evaluated, step)
}

// unevaluated applies n to the parts that no other schema has spoken for.
func (w *walk) unevaluated(r *verdict, n *node, steps []string, part func(i int) api.Value) {
	if n == nil {
		return
	}
	seen := make(map[string]bool, len(r.evaluated))
	for _, step := range r.evaluated {
		seen[step] = true
	}
	for i, step := range steps {
		if !seen[step] {
			w.descend(r, n, step, part(i))
		}
	}
}

func (w *walk) list(r *verdict, n *node, items []api.Value) {
	r.count(n, "Items", len(items))
	steps, firstAt, contained := make([]string, len(items)), map[string]int{}, 0
	for i, item := range items {
		steps[i] = strconv.Itoa(i)
		if schema := n.itemSchema(i); schema != nil {
			w.descend(r, schema, steps[i], item)
		}
		if n.contains != nil && w.accepts(n.contains, item) {
			contained, r.evaluated = contained+1, append(r.evaluated, steps[i])
		}
		if n.unique {
			key := canonical(item)
			if first, repeats := firstAt[key]; repeats {
				r.fail("items at %d and %d are equal", first, i)
			}
			firstAt[key] = i
		}
	}
	if _, hasLeast := n.limits["minContains"]; n.contains != nil && contained == 0 && !hasLeast {
		r.fail("no items match contains schema")
	} else if n.contains != nil {
		r.count(n, "Contains", contained)
	}
	w.unevaluated(r, n.unevaluatedItems, steps, func(i int) api.Value { return items[i] })
}

// isPresent is false for what JSON leaves out of an object.
func isPresent(v api.Value) bool {
	_, isLive := v.(api.Live)
	return v != nil && !isLive
}

func (w *walk) object(r *verdict, n *node, object *api.Object) {
	missing := func(keys []string) []string {
		return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return isPresent(object.Get(key)) })
	}
	var keys, refused []string
	for key, value := range object.All() {
		if !isPresent(value) {
			continue
		}
		keys = append(keys, key)
		for _, schema := range n.propertySchemas(key) {
			if schema != nil && schema == n.additional && schema.never {
				refused = append(refused, key)
			} else {
				w.descend(r, schema, key, value)
			}
		}
		if n.propertyNames != nil && !w.accepts(n.propertyNames, key) {
			r.fail("invalid propertyName %s", display(key))
		}
		if needed := missing(n.dependentRequired[key]); len(needed) > 0 {
			r.fail("properties %s required, if %s exists", displayAll(needed), display(key))
		}
		if schema := n.dependentSchemas[key]; schema != nil {
			r.adopt(w.check(schema, object, r.at))
		}
	}
	if needed := missing(n.required); len(needed) == 1 {
		r.fail("missing property %s", displayAll(needed))
	} else if len(needed) > 1 {
		r.fail("missing properties %s", displayAll(needed))
	}
	if refused != nil {
		r.fail("additional properties %s not allowed", displayAll(refused))
	}
	r.count(n, "Properties", len(keys))
	w.unevaluated(r, n.unevaluatedProperties, keys, func(i int) api.Value { return object.Get(keys[i]) })
}

// canonical is a value's JSON with sorted keys.
func canonical(v api.Value) string {
	text, _ := json.Marshal(api.Plain(v)) // a number that is not finite gives "", and equals its like
	return string(text)
}

// display writes a value on one short line.
func display(v api.Value) string {
	text, isText := v.(string)
	if !isText {
		return canonical(v)
	} else if len(text) > 200 {
		text = strings.ToValidUTF8(text[:200], "") + "…"
	}
	quoted := strconv.Quote(text)
	return "'" + strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`) + "'"
}

func displayAll(texts []string) string {
	shown := make([]string, len(texts))
	for i, text := range texts {
		shown[i] = display(text)
	}
	return strings.Join(shown, ", ")
}
