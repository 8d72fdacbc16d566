package schema

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pikit-dev/pikit/api"
)

func coerceScalar(n *node, v api.Value) api.Value {
	members := slices.Concat(n.constant, n.enum)
	if slices.ContainsFunc(members, func(member api.Value) bool { return api.Equal(member, v) }) {
		return v
	}
	for _, member := range members {
		if converted, ok := convert(v, kindOf(member)); ok && api.Equal(converted, member) {
			return converted
		}
	}
	if slices.Contains(n.types, kindOf(v)) {
		return v
	}
	for _, kind := range n.types {
		if converted, ok := convert(v, kind); ok && (len(n.types) == 1 || isExact(v, converted)) {
			return converted
		}
	}
	return v
}

// isExact is the stricter rule for a choice of types: a text must spell its new value, and nothing is rounded.
func isExact(from api.Value, to api.Value) bool {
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
func convert(v api.Value, kind string) (converted api.Value, ok bool) {
	text, isText := v.(string)
	if !isText {
		data, _ := api.MarshalJSON(v) // a scalar always has a JSON form
		text = string(data)
	}
	word := strings.ToLower(text)
	isTrue, isFalse := word == "true", word == "false" || v == api.Null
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
	} else if number, err := strconv.ParseFloat(text, 64); err == nil && !strings.ContainsAny(text, "xn") {
		// No hex float, inf or nan.
		return number, true
	}
	return 0, false
}
