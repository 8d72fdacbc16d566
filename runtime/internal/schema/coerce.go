package schema

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/pikit-dev/pikit/api"
)

// maxCoercionSteps bounds the search through unions, which a recursive schema can make exponential.
const maxCoercionSteps = 1 << 18

// Coerce repairs the slips that models make, as pi does before it validates:
// "10" for 10, one value for a list of one, null for an optional property. It
// changes nothing in v.
func (s *Schema) Coerce(v api.Value) api.Value {
	if accepts(s.root, v) {
		return v
	}
	var c coercion
	return c.coerce(v, s.root, 0)
}

func accepts(s *jsonschema.Schema, v api.Value) bool { return s.Validate(api.Plain(v)) == nil }

type coercion struct{ steps int }

func (c *coercion) coerce(v api.Value, s *jsonschema.Schema, depth int) api.Value {
	if c.steps++; s == nil || depth > api.MaxDepth || c.steps > maxCoercionSteps {
		return v
	}
	for _, part := range append([]*jsonschema.Schema{s.Ref}, s.AllOf...) {
		v = c.coerce(v, part, depth+1)
	}
	var kinds []string
	if s.Types != nil {
		kinds = s.Types.ToStrings()
	}
	if _, isList := v.([]api.Value); !isList && slices.Equal(kinds, []string{"array"}) && !isTuple(s) {
		v = []api.Value{v}
	}
	switch value := v.(type) {
	case *api.Object:
		v = c.properties(value, s, depth)
	case []api.Value:
		v = c.items(value, s, depth)
	default:
		v = coerceScalar(v, s, kinds)
	}
	if branches := slices.Concat(s.AnyOf, s.OneOf); len(branches) > 0 && !accepts(s, v) {
		for _, branch := range branches {
			if candidate := c.coerce(v, branch, depth+1); accepts(s, candidate) {
				return candidate
			}
		}
	}
	return v
}

func (c *coercion) properties(object *api.Object, s *jsonschema.Schema, depth int) *api.Object {
	coerced := api.NewObject(object.Len())
	for key, value := range object.All() {
		property, declared := s.Properties[key]
		if declared && value == api.Null && !slices.Contains(s.Required, key) && !accepts(property, value) {
			continue
		}
		for pattern, matching := range s.PatternProperties {
			if pattern.MatchString(key) {
				value, declared = c.coerce(value, matching, depth+1), true
			}
		}
		if !declared {
			property, _ = s.AdditionalProperties.(*jsonschema.Schema)
		}
		if value != nil {
			value = c.coerce(value, property, depth+1)
		}
		coerced.Set(key, value)
	}
	return coerced
}

// itemSchemas reads a list's schemas in the spelling of any draft.
func itemSchemas(s *jsonschema.Schema) (leading []*jsonschema.Schema, rest *jsonschema.Schema) {
	switch older := s.Items.(type) {
	case *jsonschema.Schema:
		return nil, older
	case []*jsonschema.Schema:
		return older, nil
	}
	return s.PrefixItems, s.Items2020
}

// isTuple holds for the empty tuple too, which has only a schema that refuses every item.
func isTuple(s *jsonschema.Schema) bool {
	leading, rest := itemSchemas(s)
	return leading != nil || rest != nil && rest.Bool != nil && !*rest.Bool
}

func (c *coercion) items(items []api.Value, s *jsonschema.Schema, depth int) []api.Value {
	leading, rest := itemSchemas(s)
	coerced := make([]api.Value, len(items))
	for i, item := range items {
		if i < len(leading) {
			coerced[i] = c.coerce(item, leading[i], depth+1)
		} else {
			coerced[i] = c.coerce(item, rest, depth+1)
		}
	}
	return coerced
}
