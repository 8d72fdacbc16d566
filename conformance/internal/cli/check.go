package cli

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/conformance/internal/match"
	"github.com/pikit-dev/pikit/conformance/internal/peer"
	"github.com/pikit-dev/pikit/runtime/files"
	"github.com/pikit-dev/pikit/spec"
)

// This file compares a step's expectations with the trace.

// check compares a step's answer and, if the step expects any, all that has happened since the last check.
func (p *player) check(ctx context.Context, step *spec.Step, asked *sent, isLast bool) error {
	expected, recording := step, p.driver.Record != nil && step.Record != nil
	if recording {
		expected = withoutRecorded(step)
	}
	if asked != nil && (!recording || !slices.Contains(step.Record, "result")) {
		want, got := p.answers(expected, asked)
		if !match.Fits(want, got) {
			return peer.Differs(want, got, match.Describe(got))
		}
	}
	if asked != nil {
		if err := p.kept.Keep(step.Keep, match.ReplaceText(asked.response.Get("data"), p.shorten)); err != nil {
			return peer.Failf(peer.Mismatch, "%v", err)
		}
	}
	watches := step.ChecksTrace() ||
		slices.ContainsFunc(step.Record, func(name string) bool { return name != "result" })
	var entries []entry
	if watches || isLast {
		var err error
		if entries, err = p.settle(ctx, expected, isLast); err != nil {
			return err
		}
	}
	if recording {
		entries = p.record(step, asked, watches || isLast)
	}
	p.checked += len(entries)
	return nil
}

func (p *player) answers(step *spec.Step, asked *sent) (want, got *api.Object) {
	want, got = api.ObjectOf("result", p.kept.Fill(step.Result)), &api.Object{}
	if step.Error != "" {
		want.Set("error", step.Error).Set("errorMessage", cmp.Or[api.Value](step.ErrorMessage, match.Any))
	}
	if asked.response.Get("success") != true {
		got.Set("error", peer.Uncoded).Set("errorMessage", asked.response.Get("error"))
	} else if step.Result != nil {
		got.Set("result", asked.response.Get("data"))
	}
	return want, p.normalise(got, p.ids)
}

// settle waits until the trace fits the step, and returns the entries that the step accounts for.
func (p *player) settle(ctx context.Context, step *spec.Step, isLast bool) ([]entry, error) {
	// What the program did before it answers this is part of the step, so an event too many is seen.
	if !p.exited {
		barrier := p.send("get_state", nil, true)
		if err := p.until(ctx, "its answer to get_state", barrier.answered); err != nil {
			return nil, err
		}
	}
	deadline, isLost := time.Now().Add(peer.Grace(p.driver.Timeout)), false
	for {
		entries, err := p.trace.all()
		if err != nil {
			return nil, err
		}
		entries = entries[p.checked:]
		want, raw := p.compare(step, entries, isLast)
		numbers := maps.Clone(p.ids)
		got := p.normalise(raw, numbers)
		switch fault := p.Fault(ctx); {
		case match.Fits(want, got):
			p.ids = numbers
			return entries, nil
		case p.exited || isLost || time.Now().After(deadline):
			return nil, peer.Differs(want, got, match.Describe(match.Differing(want, got)))
		case fault != nil:
			return nil, p.explain(fault, "what the step expects")
		case !mayYetFit(want, got):
			// What is still on its way must not be reported as missing.
			p.quiet()
			isLost = true
		default:
			p.pause()
		}
	}
}

// mayYetFit is false once a list that only grows has all its items, and does not fit.
func mayYetFit(want, got *api.Object) bool {
	for key, observed := range match.Differing(want, got).All() {
		items, isList := observed.([]api.Value)
		wanted, ok := want.Get(key).([]api.Value)
		if !ok {
			wanted, ok = want.Object(key).Get(match.Unordered).([]api.Value)
		}
		if ok && isList && key != "chains" && len(items) >= len(wanted) {
			return false
		}
	}
	return true
}

// compare returns what a step expects, and the part of the trace that it is about.
func (p *player) compare(step *spec.Step, entries []entry, isLast bool) (want, got *api.Object) {
	want, got = &api.Object{}, &api.Object{}
	set := func(key string, wanted, observed api.Value) {
		want.Set(key, p.kept.Fill(wanted))
		got.Set(key, observed)
	}
	list := func(key string, items []api.Value, among []entry) {
		if items != nil {
			kinds := kindsOf(items)
			set(key, kinds.patterns(items), kinds.show(among))
		}
	}
	if step.Order != nil {
		list("order", p.firing(step.Order), p.ordered(entries))
	}
	if step.Chains != nil {
		set("chains", api.MustEncode(step.Chains), followed(step.Chains, entries))
	}
	if step.Never != nil {
		set("never", []api.Value{},
			labels(where(entries, func(e entry) bool { return slices.ContainsFunc(step.Never, e.is) })))
	}
	list("events", step.Events, named(where(entries, func(e entry) bool { return !e.toClient() }), step.Events))
	for name, pattern := range step.Fires.All() {
		payloads := dataOf(entries, name)
		set("fires."+name, slices.Repeat([]api.Value{pattern}, max(1, len(payloads))), payloads)
	}
	if step.Seen != nil {
		set("seen", step.Seen, dataOf(entries, spec.LabelSee))
	}
	if step.Requests != nil {
		set("requests", opened(step.Requests), only(dataOf(entries, spec.LabelRequest), fieldsOf(step.Requests)))
	}
	list("client", step.Client, named(forClient(entries), step.Client))
	list("dialogs", step.Dialogs, where(entries, entry.isUI))
	if p.driver.Record == nil || step.Record == nil {
		set("errors", api.ObjectOf(match.Unordered, opened(step.Errors)), dataOf(entries, errorRecord))
	}
	for _, file := range step.Files {
		set("files."+file.Key, file.Value, p.readFile(file.Key))
	}
	unused, unscripted := p.model.Balance()
	set("requests that the model had no reply for", 0.0, float64(unscripted))
	if isLast {
		set("replies that the model was not asked for", 0.0, float64(unused))
	}
	return want, got
}

const errorRecord = spec.LabelClient + "extension_error"

// firing drops the labels of events that the profile says never fire.
func (p *player) firing(order []string) (kept []api.Value) {
	kept = []api.Value{}
	for _, label := range order {
		name, _, _ := strings.Cut(label, " ")
		if p.driver.Profile.Events[name].Fires() {
			kept = append(kept, label)
		}
	}
	return kept
}

// ordered returns the entries that have a fixed order.
func (p *player) ordered(entries []entry) []entry {
	return where(entries, func(e entry) bool { return !e.toClient() && !slices.Contains(p.driver.Racing, e.name) })
}

// followed gives each chain that the entries follow as it is, and for any other the order that they had.
func followed(chains [][]string, entries []entry) (got []api.Value) {
	got = []api.Value{}
	for _, chain := range chains {
		rest := chain
		for _, e := range entries {
			if len(rest) > 0 && e.is(rest[0]) {
				rest = rest[1:]
			}
		}
		if len(rest) == 0 {
			got = append(got, api.MustEncode(chain))
		} else {
			got = append(got, labels(where(entries, func(e entry) bool { return slices.ContainsFunc(chain, e.is) })))
		}
	}
	return got
}

func (p *player) readFile(name string) api.Value {
	path := filepath.Join(p.dir, name)
	if strings.HasPrefix(name, agentFiles) {
		path = p.expand.Replace(name)
	}
	text, err := files.Read(path, peer.MostBytes)
	if os.IsNotExist(err) {
		return nil
	} else if err != nil {
		return api.ObjectOf("unreadable", err.Error())
	}
	return string(text)
}
