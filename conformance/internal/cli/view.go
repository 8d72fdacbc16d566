package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/conformance/internal/match"
	"github.com/pikit-dev/pikit/spec"
)

// This file writes entries as a case does: no more of them than it asks about.

// detail is how much a list says of the entries of one name.
type detail struct {
	// label has more than the name, and payload is set if an item is {NAME: payload}.
	label, payload bool
	// fields are those of the payload that are named. With none, it is the whole payload.
	fields  []string
	records []*api.Object
}

// kinds has the detail for each name.
type kinds map[string]detail

func kindsOf(items []api.Value) kinds {
	all := kinds{}
	for _, item := range items {
		name, more, _ := strings.Cut(spec.ItemName(item), " ")
		kind := all[name]
		kind.label = kind.label || more != ""
		if record, ok := item.(*api.Object); ok {
			kind.payload = true
			if payload := record.Object(name); payload != nil && name != spec.LabelSee {
				kind.records = append(kind.records, payload)
				kind.fields = fieldsOf(kind.records)
			}
		}
		all[name] = kind
	}
	return all
}

// patterns writes the items of each name in the same form.
func (k kinds) patterns(items []api.Value) []api.Value {
	patterns := slices.Clone(items)
	for i, item := range items {
		name, _, _ := strings.Cut(spec.ItemName(item), " ")
		if record, ok := item.(*api.Object); !ok && k[name].payload {
			patterns[i] = api.ObjectOf(name, match.Any)
		} else if record.Object(name) != nil && name != spec.LabelSee {
			patterns[i] = api.ObjectOf(name, match.Open(record.Object(name)))
		} else if !ok && k[name].label && item == name {
			patterns[i] = api.ObjectOf("$matches", "^"+regexp.QuoteMeta(name)+"( |$)")
		}
	}
	return patterns
}

func (k kinds) show(entries []entry) []api.Value {
	shown := make([]api.Value, len(entries))
	for i, e := range entries {
		switch kind, listed := k[e.name]; {
		case kind.payload:
			shown[i] = api.ObjectOf(e.name, only([]api.Value{payloadOf(e)}, kind.fields)[0])
		case kind.label || !listed:
			shown[i] = e.label()
		default:
			shown[i] = e.name
		}
	}
	return shown
}

// payloadOf leaves out an event's type, which its name gives already.
func payloadOf(e entry) api.Value {
	if payload, _ := e.data.(*api.Object); payload.Text("type") == e.name {
		return without(payload, "type")
	}
	return e.data
}

func where(entries []entry, holds func(entry) bool) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !holds(e) })
}

// named returns the entries of the kinds that a list names.
func named(entries []entry, items []api.Value) []entry {
	kinds := kindsOf(items)
	return where(entries, func(e entry) bool {
		_, listed := kinds[e.name]
		return listed
	})
}

// forClient returns the records on standard output, each under its own type.
func forClient(entries []entry) []entry {
	records := where(entries, func(e entry) bool { return e.toClient() && e.name != spec.LabelEnd })
	for i := range records {
		records[i].name = strings.TrimPrefix(records[i].name, spec.LabelClient)
	}
	return records
}

func labels(entries []entry) []api.Value { return kinds{}.show(entries) }

func dataOf(entries []entry, name string) []api.Value {
	data := []api.Value{}
	for _, e := range entries {
		if e.name == name {
			data = append(data, e.data)
		}
	}
	return data
}

func opened(records []*api.Object) []api.Value {
	patterns := make([]api.Value, len(records))
	for i, record := range records {
		patterns[i] = match.Open(record)
	}
	return patterns
}

func fieldsOf(records []*api.Object) (fields []string) {
	for _, record := range records {
		if match.IsOperator(record) {
			return nil // it may look at any field
		}
		for key := range record.All() {
			if !slices.Contains(fields, key) && !strings.HasPrefix(key, "$") {
				fields = append(fields, key)
			}
		}
	}
	return fields
}

// only cuts records down to some of their fields. With none, they stay whole.
func only(records []api.Value, fields []string) []api.Value {
	for i, item := range records {
		if record, ok := item.(*api.Object); ok && len(fields) > 0 {
			kept := &api.Object{}
			for _, field := range fields {
				kept.Set(field, record.Get(field))
			}
			records[i] = kept
		}
	}
	return records
}
