package cli

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/conformance/internal/match"
	"github.com/pikit-dev/pikit/conformance/internal/peer"
	"github.com/pikit-dev/pikit/spec"
)

// This file gives what a step names under "record", in the form of its expectations.

// quietTime is how long nothing must happen before a step is recorded. With no expectation, there is no condition.
const quietTime = 100 * time.Millisecond

// wishes is a step's "record": the parts that are named after each first word, such as messages for requests.
type wishes map[string][]string

func wishesOf(step *spec.Step) wishes {
	all := wishes{}
	for _, name := range step.Record {
		first, part, hasPart := strings.Cut(name, ".")
		all[first] = append([]string{}, all[first]...)
		if hasPart {
			all[first] = append(all[first], part)
		}
	}
	return all
}

// events returns the names that are no key of a step.
func (w wishes) events() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(w)), func(name string) bool {
		return slices.Contains(spec.Recordable, name)
	})
}

// withoutRecorded returns the step with only the expectations that recording leaves as they are.
func withoutRecorded(step *spec.Step) *spec.Step {
	rest, wished := *step, wishesOf(step)
	for key, drop := range map[string]func(){
		"order": func() { rest.Order = nil }, "seen": func() { rest.Seen = nil },
		"requests": func() { rest.Requests = nil }, "client": func() { rest.Client = nil },
		"dialogs": func() { rest.Dialogs = nil }, "files": func() { rest.Files = nil },
	} {
		if wished[key] != nil {
			drop()
		}
	}
	if len(wished.events()) > 0 {
		rest.Events = nil
		rest.Never = slices.DeleteFunc(slices.Clone(step.Never), func(label string) bool {
			return wished[label] != nil
		})
	}
	return &rest
}

// record passes the step's new expectations on, with Absent for those that it no longer has.
func (p *player) record(step *spec.Step, asked *sent, watches bool) (entries []entry) {
	wished, observed := wishesOf(step), &api.Object{}
	if wished["result"] != nil && asked != nil {
		_, answer := p.answers(&spec.Step{Result: match.Any}, asked)
		observed.Set("error", answer.Get("error")).Set("result", answer.Get("result"))
	}
	if watches {
		entries = p.quiet()[p.checked:]
		for key, value := range p.normalise(p.wished(step, entries), p.ids).All() {
			observed.Set(key, value)
		}
	}
	p.driver.Record(step, observed)
	return entries
}

func (p *player) quiet() []entry {
	entries, _ := p.trace.all()
	deadline := time.Now().Add(peer.Grace(p.driver.Timeout))
	for before := -1; len(entries) > before && time.Now().Before(deadline); entries, _ = p.trace.all() {
		before = len(entries)
		time.Sleep(quietTime)
	}
	return entries
}

// wished has a key for each expectation that recording decides. One that is to be removed has no value.
func (p *player) wished(step *spec.Step, entries []entry) *api.Object {
	wished, observed := wishesOf(step), &api.Object{}
	set := func(key string, value api.Value) {
		if wished[key] != nil {
			observed.Set(key, value)
		}
	}
	set("order", labels(p.ordered(entries)))
	if events := wished.events(); len(events) > 0 {
		never, shown := withoutRecorded(step).Never, kinds{}
		for _, name := range events {
			shown[name] = detail{payload: true, fields: wished[name]}
			if len(dataOf(entries, name)) == 0 {
				never = append(never, name)
			}
		}
		chosen := where(entries, func(e entry) bool { return slices.Contains(events, e.name) })
		observed.Set("events", ifAny(evened(shown.show(chosen)))).Set("never", ifAny(api.MustEncode(never)))
	}
	set("seen", dataOf(entries, spec.LabelSee))
	set("requests", only(dataOf(entries, spec.LabelRequest), wished["requests"]))
	records, shown := forClient(entries), kinds{}
	for _, name := range wished["client"] {
		shown[name] = detail{payload: true}
	}
	if !slices.Contains(step.Record, "client") {
		records = where(records, func(e entry) bool { return shown[e.name].payload })
	}
	set("client", ifAny(evened(shown.show(records))))
	dialogs := []api.Value{}
	for _, e := range where(entries, entry.isUI) {
		dialogs = append(dialogs, api.ObjectOf(e.name, e.data))
	}
	set("dialogs", evened(dialogs))
	written := &api.Object{}
	for _, name := range wished["files"] {
		written.Set(name, p.readFile(name))
	}
	set("files", written)
	return observed.Set("errors", ifAny(only(dataOf(entries, errorRecord), []string{"event", "error"})))
}

// evened gives each item the fields that the others of its name have, so that it says which it lacks.
func evened(items []api.Value) []api.Value {
	kinds := kindsOf(items)
	for i, item := range items {
		if record, ok := item.(*api.Object); ok {
			name := spec.ItemName(record)
			items[i] = api.ObjectOf(name, only([]api.Value{record.Get(name)}, kinds[name].fields)[0])
		}
	}
	return items
}

func ifAny(list api.Value) api.Value {
	if items, _ := list.([]api.Value); len(items) == 0 {
		return nil
	}
	return list
}
