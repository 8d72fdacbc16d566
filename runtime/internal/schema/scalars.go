package schema

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/pikit-dev/pikit/api"
)

func kindOf(v any) string {
	switch v.(type) {
	case string:
		return "string"
	case float64:
		return "number"
	case bool:
		return "boolean"
	case nil:
		return "null"
	}
	return ""
}

func coerceScalar(v api.Value, s *jsonschema.Schema, kinds []string) api.Value {
	plain := api.Plain(v)
	var members []any
	if s.Const != nil {
		members = []any{*s.Const}
	} else if s.Enum != nil {
		members = s.Enum.Values
	}
	if _, isLive := v.(api.Live); isLive || slices.Contains(members, plain) {
		return v
	}
	for _, member := range members {
		if converted, ok := convert(plain, kindOf(member)); ok && api.Plain(converted) == member {
			return converted
		}
	}
	if slices.Contains(kinds, kindOf(plain)) {
		return v
	}
	// The library forgets the order of a list of types. This is the one in which people write them.
	for _, kind := range []string{"integer", "number", "boolean", "string", "null"} {
		converted, ok := convert(plain, kind)
		if ok && slices.Contains(kinds, kind) && (len(kinds) == 1 || isExact(plain, converted)) {
			return converted
		}
	}
	return v
}

// isExact is the stricter rule for a choice of types: a text must spell its new value, and nothing is rounded.
func isExact(from any, to api.Value) bool {
	text, isText := from.(string)
	switch to := to.(type) {
	case float64:
		number, isNumber := from.(float64)
		if isText {
			number, isNumber = parseNumber(text)
		}
		return isNumber && number == to && (!isText || strings.TrimSpace(text) != "") || !isText && !isNumber
	case bool:
		return !isText || text == strconv.FormatBool(to)
	}
	return !isText || text == ""
}

// convert gives a scalar as that JSON type, if it has such a form.
func convert(v any, kind string) (converted api.Value, ok bool) {
	text, isText := v.(string)
	if !isText {
		data, _ := api.MarshalJSON(v) // a scalar always has a JSON form
		text = string(data)
	}
	word := strings.ToLower(text)
	isTrue, isFalse := word == "true", word == "false" || v == nil
	number, isNumber := parseNumber(text)
	if isTrue {
		number = 1
	}
	switch kind {
	case "string":
		return text, true
	case "number":
		return number, isNumber || isTrue || isFalse
	case "integer":
		return math.Trunc(number), isNumber || isTrue || isFalse
	case "boolean":
		return isTrue || word == "1", isTrue || isFalse || word == "1" || word == "0"
	case "null":
		return api.Null, v == false || slices.Contains([]string{"", "0", "null", "undefined"}, word)
	}
	return nil, false
}

// parseNumber is JavaScript's Number(text), for finite results.
func parseNumber(text string) (float64, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "" {
		return 0, true
	} else if strings.Contains(text, "_") {
		return 0, false
	} else if len(text) > 2 && slices.Contains([]string{"0x", "0o", "0b"}, text[:2]) {
		integer, err := strconv.ParseUint(text, 0, 64)
		return float64(integer), err == nil
	} else if number, err := strconv.ParseFloat(text, 64); err == nil && !strings.ContainsAny(text, "xn") { // no hex float, inf or nan
		return number, true
	}
	return 0, false
}
