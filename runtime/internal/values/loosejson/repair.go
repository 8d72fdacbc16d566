// Package loosejson reads JSON as models write it: with slips in its strings, or still arriving.
package loosejson

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/values/pattern"
)

var specialInString = pattern.Lazy(`\\(?:u[[:xdigit:]]{4}|["\\/bfnrt])|["\\\x00-\x1f]`)

// Repair escapes, inside strings, control characters and backslashes that start no escape.
// Valid JSON stays as it is.
func Repair(text string) string {
	inString := false
	return specialInString().ReplaceAllStringFunc(text, func(found string) string {
		if found == `"` {
			inString = !inString
		}
		if !inString || len(found) > 1 || found == `"` {
			return found
		}
		quoted, _ := json.Marshal(found) // a string always encodes
		return string(quoted[1 : len(quoted)-1])
	})
}

// Arguments reads all that a model wrote for a tool call. Blank text is no arguments. Anything
// else that is not an object gives an empty one, and false.
func Arguments(text string) (arguments *api.Object, valid bool) {
	if strings.TrimSpace(text) == "" {
		return &api.Object{}, true
	}
	value, err := api.ParseJSON([]byte(text))
	if err != nil {
		value, _ = api.ParseJSON([]byte(Repair(text))) // a failure leaves no object
	}
	arguments, valid = value.(*api.Object)
	return cmp.Or(arguments, &api.Object{}), valid
}
