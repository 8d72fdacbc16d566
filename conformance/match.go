package conformance

import (
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/pikit-dev/pikit/api"
)

// The patterns that an expected value may hold. All else is compared exactly:
// null is not a missing key, and a key too many is a difference.
const (
	anyValue    = "$any"
	anyString   = "$string"
	anyNumber   = "$number"
	noValue     = "$absent"
	keyRest     = "$rest"     // true lets a mapping have other keys
	keyContains = "$contains" // part of a string
	keyMatches  = "$matches"  // a regular expression
	keyOneOf    = "$oneOf"
)

// difference returns "" if got fits want, and go-cmp's account otherwise.
func difference(want, got api.Value) string {
	return cmp.Diff(api.Plain(settle(want, got)), api.Plain(got))
}

// settle returns want with each pattern that got satisfies replaced by got's own value.
func settle(want, got api.Value) api.Value {
	text, isText := got.(string)
	_, isNumber := got.(float64)
	switch want := want.(type) {
	case string:
		if want == anyValue && got != nil || want == anyString && isText || want == anyNumber && isNumber || want == noValue && got == nil {
			return got
		}
	case []api.Value:
		items, _ := got.([]api.Value)
		settled := slices.Clone(want)
		for i := range min(len(want), len(items)) {
			settled[i] = settle(want[i], items[i])
		}
		return settled
	case *api.Object:
		if part, ok := want.Get(keyContains).(string); ok && isText && strings.Contains(text, part) {
			return got
		} else if pattern, ok := want.Get(keyMatches).(string); ok && isText {
			if matched, _ := regexp.MatchString(pattern, text); matched { // a bad pattern shows in the difference
				return got
			}
		} else if slices.ContainsFunc(want.List(keyOneOf), func(choice api.Value) bool { return difference(choice, got) == "" }) {
			return got
		} else if object, ok := got.(*api.Object); ok {
			return settleObject(want, object)
		}
	}
	return want
}

func settleObject(want, got *api.Object) *api.Object {
	settled := &api.Object{}
	if want.Get(keyRest) == true {
		settled = got.Clone()
	}
	for key, value := range want.All() {
		if key != keyRest {
			settled.Set(key, settle(value, got.Get(key)))
		}
	}
	return settled
}

// open lets a record of the protocol have more fields than a case names.
func open(record *api.Object) *api.Object { return record.Clone().Set(keyRest, true) }

// replaceText applies r to every string in v.
func replaceText(v api.Value, r *strings.Replacer) api.Value {
	switch v := v.(type) {
	case string:
		return r.Replace(v)
	case []api.Value:
		replaced := make([]api.Value, len(v))
		for i, item := range v {
			replaced[i] = replaceText(item, r)
		}
		return replaced
	case *api.Object:
		replaced := api.NewObject(v.Len())
		for key, value := range v.All() {
			replaced.Set(key, replaceText(value, r))
		}
		return replaced
	}
	return v
}
