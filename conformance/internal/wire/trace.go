package wire

import (
	"cmp"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/conformance/internal/match"
	"github.com/pikit-dev/pikit/conformance/internal/peer"
	"github.com/pikit-dev/pikit/spec"
)

// A step's trace is an object with the keys that a case's step has for its
// expectations. One half comes from the answer, and the other from the host.

func expectedAnswer(step *spec.Step) *api.Object {
	want := api.NewObject(4).Set("result", step.Result).Set("edited", step.Edited)
	if step.Error != "" {
		want.Set("error", step.Error).Set("errorMessage", cmp.Or[api.Value](step.ErrorMessage, match.Any))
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
		return got.Set("error", cmp.Or(string(api.CodeOf(asked.err)), peer.Uncoded)).
			Set("errorMessage", asked.err.Error())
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
		records = append(records, match.Open(d))
	}
	// The contract gives diagnostics no order.
	want := api.ObjectOf("host", requests, "diagnostics", api.ObjectOf(match.Unordered, records))
	if step.Published != nil {
		want.Set("published", match.Open(openValues(step.Published)))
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

func openValues(records *api.Object) *api.Object {
	opened := &api.Object{}
	for name := range records.All() {
		opened.Set(name, match.Open(records.Object(name)))
	}
	return opened
}

func describe(trace *api.Object) string { return match.Describe(trace, "host", "diagnostics") }

// beginsWell reports whether the requests that have come are the first of those that are expected.
func beginsWell(want, got *api.Object) bool {
	expected, came := want.List("host"), got.List("host")
	return len(came) <= len(expected) && match.Fits(expected[:len(came)], came)
}
