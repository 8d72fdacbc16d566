package driver

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/pikit-dev/pikit/api"
)

// The patterns that an expected value may hold. All else is compared exactly:
// null is not a missing key, and a key too many is a difference.
const (
	anyValue     = "$any"
	anyString    = "$string"
	anyNumber    = "$number"
	noValue      = "$absent"
	keyRest      = "$rest"     // true lets a mapping have other keys
	keyContains  = "$contains" // part of a string, or one item of a list
	keyMatches   = "$matches"  // a regular expression
	keyOneOf     = "$oneOf"
	keyNot       = "$not"
	keyUnordered = "$unordered" // the items of a list, in any order
	keyOptional  = "$optional"  // true lets an item of an unordered list be missing
)

func fits(want, got api.Value) bool {
	settled := settle(want, got)
	// Plain makes nil of both null and undefined, which only keys tell apart further down.
	return (settled == nil) == (got == nil) && reflect.DeepEqual(api.Plain(settled), api.Plain(got))
}

// difference lists the places where got does not fit want.
func difference(want, got api.Value) string {
	var found differences
	cmp.Equal(api.Plain(settle(want, got)), api.Plain(got), cmp.Reporter(&found))
	if more := len(found.lines) - mostLines; more > 0 {
		found.lines = append(found.lines[:mostLines], fmt.Sprintf("and %d more\n", more))
	}
	return strings.Join(found.lines, "")
}

// differences is a go-cmp reporter that writes paths and values as a case does, not as Go does.
type differences struct {
	path  cmp.Path
	lines []string
}

func (d *differences) PushStep(step cmp.PathStep) { d.path = append(d.path, step) }
func (d *differences) PopStep()                   { d.path = d.path[:len(d.path)-1] }

func (d *differences) Report(result cmp.Result) {
	if result.Equal() {
		return
	}
	var place strings.Builder
	for _, step := range d.path {
		switch step := step.(type) {
		case cmp.MapIndex:
			fmt.Fprintf(&place, ".%s", step.Key())
		case cmp.SliceIndex:
			fmt.Fprintf(&place, "[%d]", max(step.SplitKeys()))
		}
	}
	want, got := d.path.Last().Values()
	d.lines = append(d.lines, fmt.Sprintf("%s\n- want %s\n+ got  %s\n", strings.TrimPrefix(place.String(), "."),
		showSide(want), showSide(got)))
}

func showSide(side reflect.Value) string {
	if !side.IsValid() {
		return "nothing"
	}
	return show(asWritten(side.Interface()))
}

// asWritten undoes api.Plain, less the marks of open mappings, most of which the kit itself has added.
func asWritten(v any) any {
	switch v := v.(type) {
	case nil:
		return api.Null
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = asWritten(item)
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for key, value := range v {
			fields[key] = asWritten(value)
		}
		delete(fields, keyRest)
		return fields
	}
	return v
}

// settle returns want with each pattern that got satisfies replaced by got's own value.
func settle(want, got api.Value) api.Value {
	switch want := want.(type) {
	case string:
		_, isText := got.(string)
		_, isNumber := got.(float64)
		if want == anyValue && got != nil || want == anyString && isText || want == anyNumber && isNumber ||
			want == noValue && got == nil {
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
		if wanted, ok := want.Get(keyUnordered).([]api.Value); ok {
			items, _ := got.([]api.Value)
			return settle(reorder(wanted, items), got)
		} else if satisfied, isPattern := satisfies(want, got); satisfied {
			return got
		} else if object, ok := got.(*api.Object); ok && !isPattern {
			return settleObject(want, object)
		}
	}
	return want
}

// satisfies applies every operator of a pattern.
func satisfies(pattern *api.Object, got api.Value) (satisfied, isPattern bool) {
	text, isText := got.(string)
	for operator, operand := range pattern.All() {
		part, _ := operand.(string)
		switch operator {
		case keyContains:
			items, _ := got.([]api.Value)
			satisfied = isText && part != "" && strings.Contains(text, part) ||
				slices.ContainsFunc(items, func(item api.Value) bool { return fits(operand, item) })
		case keyMatches:
			satisfied, _ = regexp.MatchString(part, text) // loading has refused a bad expression
			satisfied = satisfied && isText
		case keyOneOf:
			satisfied = slices.ContainsFunc(pattern.List(keyOneOf),
				func(choice api.Value) bool { return fits(choice, got) })
		case keyNot:
			satisfied = !fits(operand, got)
		default:
			return false, false
		}
		isPattern = true
		if !satisfied {
			break
		}
	}
	return satisfied, isPattern
}

func settleObject(want, got *api.Object) *api.Object {
	settled := &api.Object{}
	if want.Get(keyRest) == true {
		settled = got.Clone()
	}
	for key, value := range want.All() {
		if key != keyRest && key != keyOptional {
			settled.Set(key, settle(value, got.Get(key)))
		}
	}
	return settled
}

// reorder lines as many patterns up with items that fit them as can be, by
// augmenting paths, so that a loose pattern does not take a strict one's item.
func reorder(patterns, items []api.Value) []api.Value {
	owner := slices.Repeat([]int{-1}, len(items))
	var place func(pattern int, tried []bool) bool
	place = func(pattern int, tried []bool) bool {
		for i, item := range items {
			if !tried[i] && fits(patterns[pattern], item) {
				tried[i] = true
				if owner[i] < 0 || place(owner[i], tried) {
					owner[i] = pattern
					return true
				}
			}
		}
		return false
	}
	var unplaced []api.Value
	for _, optional := range []bool{false, true} {
		for i, pattern := range patterns {
			record, _ := pattern.(*api.Object)
			if (record.Get(keyOptional) == true) == optional && !place(i, make([]bool, len(items))) && !optional {
				unplaced = append(unplaced, pattern)
			}
		}
	}
	ordered := []api.Value{}
	for i, pattern := range owner {
		if pattern >= 0 {
			ordered = append(ordered, items[i])
		} else if len(unplaced) > 0 {
			ordered, unplaced = append(ordered, unplaced[0]), unplaced[1:]
		}
	}
	return append(ordered, unplaced...)
}
