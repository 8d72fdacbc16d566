package gen

import (
	"fmt"
	"slices"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/spec"
)

// This file writes the cases that are played through pi's command line.

// commandLineCases writes one case for each member and each event, if the dialect says how to provoke events.
func commandLineCases(s *spec.Spec) ([]byte, error) {
	if len(s.Provocations) == 0 {
		return nil, nil
	}
	var cases []api.Value
	for _, owner := range s.Owners {
		for _, m := range owner.Value.Members {
			cases = append(cases, existsCase(s, owner.Value, m.Value))
		}
	}
	for _, e := range s.Events {
		cases = append(cases, firesCase(s, e.Key, e.Value))
	}
	return renderCases(s, cases)
}

// existsCase has the same extension for every member, so that one process can play them all.
func existsCase(s *spec.Spec, owner *spec.Owner, m *spec.Member) *api.Object {
	seen := api.Value("function")
	if m.Signature == nil {
		seen = api.ObjectOf("$not", "missing")
	}
	step := api.ObjectOf("command", "find", "args", m.ID)
	if owner.Reach == "tool" {
		call := api.ObjectOf("tool", "find_member", "with", api.ObjectOf("word", m.ID))
		replies := []api.Value{api.ObjectOf("calls", []api.Value{call}), api.ObjectOf("text", "Done")}
		step = api.ObjectOf("prompt", "Look", "model", replies)
	}
	c := api.ObjectOf("name", "members/"+m.ID+"/exists", "rule", "The member exists.",
		"proves", string(spec.ProvesPresence), "way", "cli", "about", m.ID)
	if _, optional := s.Policies.Get(ownMembers); optional && m.Own {
		c.Set("when", api.ObjectOf("policies", api.ObjectOf(ownMembers, "present")))
	}
	return c.Set("extension", `export { findMembers as default } from "./kit.ts";`).
		Set("steps", []api.Value{step.Set("seen", []api.Value{seen})})
}

func firesCase(s *spec.Spec, name string, e *spec.Event) *api.Object {
	c := api.ObjectOf("name", "events/"+name+"/fires", "rule", "The event fires.", "proves", string(spec.ProvesRun),
		"about", name, "when", api.ObjectOf("fires", []string{name}))
	i := slices.IndexFunc(s.Provocations, func(p spec.Entry[*spec.Provocation]) bool {
		return slices.Contains(spec.Texts(p.Value.Events), name)
	})
	if i < 0 {
		return c.Set("untested", "not exercised: the spec has no provocation for the event").Set("steps", []api.Value{})
	}
	provocation := s.Provocations[i].Value
	c.Set("rule", fmt.Sprintf("It fires when %s, with a payload of the declared type.", provocation.Doc))
	for key, value := range provocation.Case.All() {
		c.Set(key, value)
	}
	steps := slices.Clone(c.List("steps"))
	payload := recordPattern(s, e.Payload, nil).Set("type", name)
	steps[len(steps)-1] = steps[len(steps)-1].(*api.Object).Clone().Set("fires", api.ObjectOf(name, payload))
	return c.Set("steps", steps)
}

func recordPattern(s *spec.Spec, fields spec.Map[*spec.Field], within []string) *api.Object {
	pattern := &api.Object{}
	for _, f := range fields {
		name, optional := spec.FieldName(f.Key)
		choices := typePatterns(s, f.Value.Type, within)
		if optional {
			choices = append(choices, "$absent")
		}
		pattern.Set(name, oneOf(choices))
	}
	return pattern.Set("$rest", true)
}

func oneOf(choices []api.Value) api.Value {
	if len(choices) == 1 {
		return choices[0]
	}
	return api.ObjectOf("$oneOf", choices)
}

// typePatterns returns a pattern for each alternative of a type. within names the records around it.
func typePatterns(s *spec.Spec, t *spec.Type, within []string) (choices []api.Value) {
	for _, a := range flatten(s, t) {
		var pattern api.Value = api.ObjectOf("$rest", true)
		switch d, defined := s.Types.Get(a.Name); {
		case a.Kind == spec.Literal:
			pattern = a.Name
		case a.Kind == spec.List:
			pattern = api.ObjectOf("$items", oneOf(typePatterns(s, a.Of[0], within)))
		case a.Kind == spec.Record:
			pattern = api.ObjectOf("$values", oneOf(typePatterns(s, a.Of[0], within)))
		case a.Is("string"), a.Is("number"), a.Is("boolean"), a.Is("any"):
			pattern = "$" + a.Name
		case a.Is("integer"):
			pattern = "$number"
		case a.Is("null"):
			pattern = api.Null
		case a.Is("undefined"):
			pattern = "$absent"
		case a.Is("AbortSignal"):
			pattern = "<signal>"
		case defined && !slices.Contains(within, a.Name):
			pattern = recordPattern(s, d.Fields, append(slices.Clone(within), a.Name))
		}
		choices = append(choices, pattern)
	}
	return choices
}
