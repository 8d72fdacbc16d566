package match

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/pikit-dev/pikit/api"
)

// mostLines bounds the differences that a failure shows, and a list in a trace.
const mostLines = 40

// Difference lists the places where a trace does not fit what is wanted of it.
func Difference(want, got *api.Object) string {
	var found differences
	for _, part := range parts(want, got) {
		after := "the start"
		for i, pair := range part.pairs {
			place := part.key
			if part.isList {
				place = fmt.Sprintf("%s[%d]", part.key, pair.index)
			}
			switch {
			case pair.same:
				after = summary(pair.got)
			case part.isList && (pair.want == nil || pair.got == nil) && (i == 0 || part.pairs[i-1].same):
				found.add(place+", after "+after, pair.want, pair.got)
			default:
				found.add(place, pair.want, pair.got)
			}
		}
	}
	if more := len(found.lines) - mostLines; more > 0 {
		found.lines = append(found.lines[:mostLines], fmt.Sprintf("and %d more\n", more))
	}
	return strings.Join(found.lines, "")
}

// summary names an item in a few words.
func summary(item api.Value) string {
	if record, ok := item.(*api.Object); ok && record.Len() == 1 {
		for name := range record.All() {
			return name
		}
	}
	return fmt.Sprintf("%.60s", Show(item))
}

// differences is a go-cmp reporter that writes paths and values as a case does, not as Go does.
type differences struct {
	place string
	path  cmp.Path
	lines []string
}

func (d *differences) add(place string, want, got api.Value) {
	if d.place = place; want == nil || got == nil {
		d.write(place, showOrNothing(want), showOrNothing(got))
	} else {
		cmp.Equal(api.Plain(settle(want, got)), api.Plain(got), cmp.Reporter(d))
	}
}

func showOrNothing(v api.Value) string {
	if v == nil {
		return "nothing"
	}
	return Show(asWritten(api.Plain(v)))
}

func (d *differences) write(place, want, got string) {
	d.lines = append(d.lines, fmt.Sprintf("%s\n- want %s\n+ got  %s\n", place, want, got))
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
	d.write(d.place+place.String(), showSide(want), showSide(got))
}

func showSide(side reflect.Value) string {
	if !side.IsValid() {
		return "nothing"
	}
	return Show(asWritten(side.Interface()))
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
		if len(fields) > 1 {
			delete(fields, Rest)
		}
		return fields
	}
	return v
}

// Describe writes a trace as YAML that can be pasted into a step. Empty lists of the given keys are left out.
func Describe(trace *api.Object, usuallyEmpty ...string) string {
	var text strings.Builder
	for key, value := range trace.All() {
		items, isList := value.([]api.Value)
		if len(items) == 0 && (isList || value == nil) && slices.Contains(usuallyEmpty, key) {
			continue
		} else if len(items) == 0 {
			fmt.Fprintf(&text, "%s: %s\n", key, Show(value))
			continue
		}
		fmt.Fprintf(&text, "%s:\n", key)
		for _, item := range items[:min(len(items), mostLines)] {
			fmt.Fprintf(&text, "  - %s\n", Show(item))
		}
		if len(items) > mostLines {
			fmt.Fprintf(&text, "  # and %d more\n", len(items)-mostLines)
		}
	}
	return text.String()
}

// mostShown bounds one value in a failure.
const mostShown = 1500

// Show writes a value on one line.
func Show(v any) string {
	if v == nil {
		return Absent
	}
	text, _ := api.MarshalJSON(v) // it came from JSON or YAML
	if len(text) > mostShown {
		return fmt.Sprintf("%s… (%d bytes)", strings.ToValidUTF8(string(text[:mostShown]), ""), len(text))
	}
	return string(text)
}
