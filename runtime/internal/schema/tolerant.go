package schema

import (
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pikit-dev/pikit/api"
)

// CompileTolerantly reads a schema as pi does, which is to say however it was
// written: a malformed keyword is ignored, and a reference to nothing or an
// unknown type accepts no value. Only a broken pattern is an error.
func CompileTolerantly(document api.Value) (*Schema, error) {
	m := mender{root: document, names: map[string]bool{}}
	m.findNames(document)
	return Compile(m.mend(document))
}

type mender struct {
	root api.Value
	// names holds what references may call a schema, and whether a schema has taken the name yet.
	names map[string]bool
}

func (m mender) findNames(v api.Value) {
	switch v := v.(type) {
	case []api.Value:
		for _, item := range v {
			m.findNames(item)
		}
	case *api.Object:
		if id := v.Text("$id"); id != "" {
			m.names[id] = false
		}
		if anchor := v.Text("$anchor"); anchor != "" {
			m.names["#"+anchor] = false
		}
		for _, value := range v.All() {
			m.findNames(value)
		}
	}
}

func isSchema(v api.Value) bool {
	_, isObject := v.(*api.Object)
	return isObject || v == true || v == false
}

func (m mender) mend(v api.Value) api.Value {
	schema, isObject := v.(*api.Object)
	if !isObject {
		return v != false
	}
	mended := api.NewObject(schema.Len())
	for keyword, argument := range schema.All() {
		if _, isList := argument.([]api.Value); keyword == "items" && isList { // a tuple, as draft 7 and TypeBox write it
			keyword = "prefixItems"
			if rest := schema.Get("additionalItems"); isSchema(rest) {
				mended.Set("items", m.mend(rest))
			}
		}
		if argument, refusesAll := m.argument(keyword, argument); refusesAll {
			return false
		} else if argument != nil {
			mended.Set(keyword, argument)
		}
	}
	return mended
}

// argument gives what a keyword's argument should be, or nil to leave the keyword out.
func (m mender) argument(keyword string, v api.Value) (mended api.Value, refusesAll bool) {
	list, isList := v.([]api.Value)
	object, isObject := v.(*api.Object)
	text, isText := v.(string)
	number, isNumber := v.(float64)
	keepIf := func(wellFormed bool) (api.Value, bool) {
		if wellFormed {
			return v, false
		}
		return nil, false
	}
	switch keyword {
	case "additionalProperties", "contains", "else", "if", "items", "not", "propertyNames", "then", "unevaluatedItems", "unevaluatedProperties":
		if isSchema(v) {
			return m.mend(v), false
		}
	case "allOf", "anyOf", "oneOf", "prefixItems":
		if len(list) == 0 {
			return nil, isList && (keyword == "anyOf" || keyword == "oneOf")
		}
		schemas := make([]api.Value, len(list))
		for i, item := range list {
			schemas[i] = m.mend(item)
		}
		return schemas, false
	case "$defs", "definitions", "dependencies", "dependentRequired", "dependentSchemas", "patternProperties", "properties":
		if isObject {
			return m.byName(keyword, object), false
		}
	case "type":
		known := slices.DeleteFunc(distinctTexts(append(slices.Clone(list), v)), func(kind api.Value) bool {
			return !slices.Contains([]api.Value{"array", "boolean", "integer", "null", "number", "object", "string"}, kind)
		})
		if isText || isList {
			return known, len(known) == 0
		}
	case "required":
		return distinctTexts(list), false
	case "$ref":
		if isText {
			return v, !m.resolves(text)
		}
	case "$id": // TypeBox copies a named schema to each place that uses it
		taken := m.names[text]
		m.names[text] = true
		return keepIf(isText && !taken && !strings.Contains(text, "#"))
	case "$anchor", "$dynamicAnchor", "$dynamicRef", "format", "pattern":
		return keepIf(isText)
	case "maxContains", "maxItems", "maxLength", "maxProperties", "minContains", "minItems", "minLength", "minProperties":
		return keepIf(isNumber && number >= 0 && number == math.Trunc(number) && number <= math.MaxInt32)
	case "exclusiveMaximum", "exclusiveMinimum", "maximum", "minimum", "multipleOf":
		return keepIf(isNumber && math.Abs(number) <= math.MaxFloat64 && (number > 0 || keyword != "multipleOf"))
	case "const", "enum", "uniqueItems":
		return keepIf(keyword == "const" || keyword == "enum" && isList || keyword == "uniqueItems" && v == true)
	}
	return nil, false
}

func (m mender) byName(keyword string, members *api.Object) *api.Object {
	mended := api.NewObject(members.Len())
	for name, member := range members.All() {
		if list, isList := member.([]api.Value); keyword == "dependentRequired" || keyword == "dependencies" && isList {
			mended.Set(name, distinctTexts(list))
		} else if member != nil {
			mended.Set(name, m.mend(member))
		}
	}
	return mended
}

func distinctTexts(list []api.Value) []api.Value {
	texts := []api.Value{}
	for _, item := range list {
		if _, isText := item.(string); isText && !slices.Contains(texts, item) {
			texts = append(texts, item)
		}
	}
	return texts
}

func (m mender) resolves(reference string) bool {
	name, pointer, isPointer := strings.Cut(reference, "#/")
	if _, isNamed := m.names[name]; isNamed || reference == "#" {
		return true
	} else if !isPointer || name != "" {
		return false
	}
	at := m.root
	for step := range strings.SplitSeq(pointer, "/") {
		step, _ = url.PathUnescape(step) // a broken step is empty, and finds nothing
		object, _ := at.(*api.Object)
		list, _ := at.([]api.Value)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			at = list[i]
		} else {
			at = object.Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
	}
	return isSchema(at)
}
