package schema

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/pikit-dev/pikit/api"
)

// Coerce repairs the slips that models make, as pi does before it validates:
// "10" for 10, one value for a list of one, null for an optional property. It
// changes nothing in v.
func (s *Schema) Coerce(v api.Value) api.Value { return coerce(v, s.root, 0) }

func accepts(s *jsonschema.Schema, v api.Value) bool { return s.Validate(api.Plain(v)) == nil }

func coerce(v api.Value, s *jsonschema.Schema, depth int) api.Value {
	if s == nil || depth > api.MaxDepth || accepts(s, v) {
		return v
	}
	for _, part := range append([]*jsonschema.Schema{s.Ref}, s.AllOf...) {
		v = coerce(v, part, depth+1)
	}
	switch value := v.(type) {
	case *api.Object:
		v = coerceObject(value, s, depth)
	case []api.Value:
		v = coerceItems(value, s, depth)
	}
	for _, branch := range slices.Concat(s.AnyOf, s.OneOf) {
		if candidate := coerce(v, branch, depth+1); accepts(s, candidate) {
			return candidate
		}
	}
	kinds := []string{"number", "boolean", "string"} // for a bare const or enum
	if s.Types != nil {
		kinds = s.Types.ToStrings()
	}
	for _, kind := range kinds {
		candidate := convert(v, kind)
		if _, isList := v.([]api.Value); kind == "array" && !isList {
			candidate = coerceItems([]api.Value{v}, s, depth)
		}
		if accepts(s, candidate) {
			return candidate
		}
	}
	return v
}

func coerceObject(object *api.Object, s *jsonschema.Schema, depth int) *api.Object {
	coerced := api.NewObject(object.Len())
	for key, value := range object.All() {
		property, declared := s.Properties[key]
		if declared && value == api.Null && !slices.Contains(s.Required, key) && !accepts(property, value) {
			continue
		}
		for pattern, matching := range s.PatternProperties {
			if pattern.MatchString(key) {
				value, declared = coerce(value, matching, depth+1), true
			}
		}
		if !declared {
			property, _ = s.AdditionalProperties.(*jsonschema.Schema)
		}
		coerced.Set(key, coerce(value, property, depth+1))
	}
	return coerced
}

func coerceItems(items []api.Value, s *jsonschema.Schema, depth int) []api.Value {
	leading, rest := s.PrefixItems, s.Items2020
	switch older := s.Items.(type) {
	case *jsonschema.Schema:
		rest = older
	case []*jsonschema.Schema:
		leading = older
	}
	coerced := make([]api.Value, len(items))
	for i, item := range items {
		if i < len(leading) {
			coerced[i] = coerce(item, leading[i], depth+1)
		} else {
			coerced[i] = coerce(item, rest, depth+1)
		}
	}
	return coerced
}

// convert returns a scalar as that JSON type, or unchanged if it has no such form.
func convert(v api.Value, kind string) api.Value {
	text, isText := v.(string)
	switch v.(type) {
	case nil, []api.Value, *api.Object, api.Live:
		return v
	}
	if !isText {
		data, _ := api.MarshalJSON(v) // a scalar always has a JSON form
		text = string(data)
	}
	word := strings.ToLower(strings.TrimSpace(text))
	number, err := strconv.ParseFloat(word, 64)
	if word == "true" {
		number, err = 1, nil
	} else if word == "false" || word == "" || v == api.Null {
		number, err = 0, nil
	}
	isNumber := err == nil && !math.IsInf(number, 0) && !math.IsNaN(number)
	switch {
	case kind == "string":
		return text
	case kind == "number" && isNumber:
		return number
	case kind == "integer" && isNumber:
		return math.Trunc(number)
	case kind == "boolean" && isNumber && word != "" && (number == 0 || number == 1):
		return number == 1
	case kind == "null" && (word == "null" || word == "undefined" || isNumber && number == 0):
		return api.Null
	}
	return v
}
