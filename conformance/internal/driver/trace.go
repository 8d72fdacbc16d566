package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/spec"
)

// A step's trace is an object with the keys that a case's step has for its
// expectations. One half comes from the answer, and the other from the host.

// uncoded stands for the code of an error that has none.
const uncoded = "FAILED"

func expectedAnswer(step *spec.Step) *api.Object {
	want := api.NewObject(4).Set("result", step.Result).Set("edited", step.Edited)
	if step.Error != "" {
		want.Set("error", step.Error).Set("errorMessage", cmp.Or[api.Value](step.ErrorMessage, anyValue))
	}
	if step.Seen != nil {
		want.Set("seen", step.Seen)
	}
	return want
}

func observedAnswer(step *spec.Step, asked sent) *api.Object {
	got := &api.Object{}
	if asked.call == nil {
		return got
	} else if asked.err != nil {
		return got.Set("error", cmp.Or(string(api.CodeOf(asked.err)), uncoded)).Set("errorMessage", asked.err.Error())
	}
	if outcome, _ := asked.value.(*api.Object); step.Edited != nil {
		got.Set("edited", outcome.Get("edited"))
	}
	// A tool that fails is a difference even where its result is of no interest.
	if result, _ := asked.value.(*api.Object); step.Result != nil || result.Get("isError") == true {
		got.Set("result", asked.result())
	}
	return got
}

func expectedByHost(step *spec.Step, diagnostics []*api.Object) *api.Object {
	requests, records := []api.Value{}, []api.Value{}
	for _, request := range step.Host {
		requests = append(requests, openValues(request))
	}
	for _, d := range diagnostics {
		records = append(records, open(d))
	}
	// The contract gives diagnostics no order.
	want := api.ObjectOf("host", requests, "diagnostics", api.ObjectOf(keyUnordered, records))
	if step.Published != nil {
		want.Set("published", open(openValues(step.Published)))
	}
	return want
}

func observedByHost(step *spec.Step, requests []request, published *api.Object) *api.Object {
	traces := make([]api.Value, len(requests))
	for i, r := range requests {
		traces[i] = r.trace()
	}
	got := api.ObjectOf("host", traces,
		"diagnostics", published.Object(wire.MethodPublishDiagnostics).List("diagnostics"))
	if step.Published != nil {
		got.Set("published", published.Clone())
	}
	return got
}

// open lets a record of the protocol have more fields than a case names.
func open(record *api.Object) *api.Object { return record.Clone().Set(keyRest, true) }

func openValues(records *api.Object) *api.Object {
	opened := &api.Object{}
	for name := range records.All() {
		opened.Set(name, open(records.Object(name)))
	}
	return opened
}

func merged(first, second *api.Object) *api.Object {
	both := first.Clone()
	for key, value := range second.All() {
		both.Set(key, value)
	}
	return both
}

// mostLines bounds a list in a trace, and the differences that a failure shows.
const mostLines = 40

// describeTrace writes a trace as YAML that can be pasted into a step.
func describeTrace(trace api.Value) string {
	var text strings.Builder
	for key, value := range trace.(*api.Object).All() {
		items, isList := value.([]api.Value)
		if len(items) == 0 && (isList || value == nil) && slices.Contains([]string{"host", "diagnostics"}, key) {
			continue
		} else if len(items) == 0 {
			fmt.Fprintf(&text, "%s: %s\n", key, show(value))
			continue
		}
		fmt.Fprintf(&text, "%s:\n", key)
		for _, item := range items[:min(len(items), mostLines)] {
			fmt.Fprintf(&text, "  - %s\n", show(item))
		}
		if len(items) > mostLines {
			fmt.Fprintf(&text, "  # and %d more\n", len(items)-mostLines)
		}
	}
	return text.String()
}

// mostShown bounds one value in a failure.
const mostShown = 1500

func show(v any) string {
	if v == nil {
		return noValue
	}
	text, _ := api.MarshalJSON(v) // it came from JSON or YAML
	if len(text) > mostShown {
		return fmt.Sprintf("%s… (%d bytes)", strings.ToValidUTF8(string(text[:mostShown]), ""), len(text))
	}
	return string(text)
}

// beginsWell reports whether the requests that have come are the first of those that are expected.
func beginsWell(want, got api.Value) bool {
	expected, came := want.(*api.Object).List("host"), got.(*api.Object).List("host")
	return len(came) <= len(expected) && fits(expected[:len(came)], came)
}
