package gen

import (
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/spec"
)

// ownMembers is the policy under which a dialect may leave out its hosts' own members.
const ownMembers = "ownMembers"

// memberCases writes two cases for each member, of which a profile selects one.
// They lean on the dialect's fixtures/DIALECT/kit.ts.
func memberCases(s *spec.Spec) ([]byte, error) {
	var cases []api.Value
	for _, owner := range s.Owners {
		for _, m := range owner.Value.Members {
			cases = append(cases, presentCase(s, owner.Value, m.Value), inertCase(s, owner.Value, m.Value))
		}
	}
	return renderCases(s, cases)
}

func presentCase(s *spec.Spec, owner *spec.Owner, m *spec.Member) *api.Object {
	check, seen := fmt.Sprintf("see(typeof %s)", m.ID), api.Value("function")
	if m.Signature == nil {
		check, seen = fmt.Sprintf("see(%q in %s)", m.Name, owner.Path), true
	}
	return api.ObjectOf(
		"name", "members/"+m.ID+"/present",
		"rule", "A supported member exists.",
		"proves", string(spec.ProvesPresence), "about", m.ID,
		"when", memberCondition(s, m, "supported"),
		"extension", probeSource(s, owner, check),
		"steps", []api.Value{probeStep(owner).Set("seen", []api.Value{seen})},
	)
}

func inertCase(s *spec.Spec, owner *spec.Owner, m *spec.Member) *api.Object {
	rule := "An inert member never throws, gives its neutral value, and is counted in one diagnostic."
	use, neutral := m.ID, observed(m.Neutral)
	if m.Signature != nil {
		var arguments []string
		for _, p := range m.Signature.Params {
			if !p.Optional {
				arguments = append(arguments, typescript(s.Blank(p.Type)))
			}
		}
		use += "(" + strings.Join(arguments, ", ") + ")"
	}
	if m.Async() {
		neutral = api.ObjectOf("<resolves>", neutral)
	}
	check := fmt.Sprintf("see(await reveal(%s));\n  see(await reveal(%[1]s))", use)
	step := probeStep(owner).Set("seen", []api.Value{neutral, neutral}).
		Set("diagnostics", []api.Value{api.ObjectOf("kind", "unsupported_api", "member", m.Label, "count", 2)})
	if m.Object != "" {
		rule = "An inert object is there, so that its members can be reached."
		check = fmt.Sprintf("see(typeof %s)", m.ID)
		step = probeStep(owner).Set("seen", []api.Value{"object"})
	}
	return api.ObjectOf(
		"name", "members/"+m.ID+"/inert",
		"rule", rule,
		"proves", string(spec.ProvesPresence), "about", m.ID,
		"when", memberCondition(s, m, "inert"),
		"extension", probeSource(s, owner, check),
		"steps", []api.Value{step},
	)
}

func memberCondition(s *spec.Spec, m *spec.Member, class string) *api.Object {
	when := api.ObjectOf(class, []string{m.ID})
	if _, optional := s.Policies.Get(ownMembers); optional && m.Own {
		when.Set("policies", api.ObjectOf(ownMembers, "present"))
	}
	return when
}

func probeSource(s *spec.Spec, owner *spec.Owner, statement string) string {
	helper := "inTool"
	if owner.Reach == "command" {
		helper = "inCommand"
	}
	imports := helper
	if strings.Contains(statement, "reveal(") {
		imports += ", reveal"
	}
	return fmt.Sprintf("import { %s, see } from \"./kit.ts\";\nexport default %s(async (%s, ctx) => {\n  %s;\n});\n",
		imports, helper, s.Owners[0].Value.Path, statement)
}

func probeStep(owner *spec.Owner) *api.Object {
	if owner.Reach == "command" {
		return api.ObjectOf("command", "probe")
	}
	return api.ObjectOf("tool", "probe")
}

// eventCases writes two cases for each event, of which a profile selects one.
func eventCases(s *spec.Spec) ([]byte, error) {
	var cases []api.Value
	for _, e := range s.Events {
		payload, expected := &api.Object{}, api.ObjectOf("type", e.Key)
		for _, f := range e.Value.Payload {
			name, optional := spec.FieldName(f.Key)
			value := e.Value.Example.Get(name)
			if value == nil && !optional {
				value = sample(s, f.Value.Type, name)
			}
			if isSignal(f) {
				expected.Set(name, "<signal>")
			} else if value != nil {
				payload.Set(name, value)
				expected.Set(name, withRest(value))
			}
		}
		source := fmt.Sprintf("import { onEvent } from \"./kit.ts\";\nexport default onEvent(%q);\n", e.Key)
		emit := api.ObjectOf("emit", e.Key, "with", payload)
		diagnosed := []api.Value{api.ObjectOf("kind", "unsupported_api", "member", "on:"+e.Key, "count", 1)}
		cases = append(cases, api.ObjectOf(
			"name", "events/"+e.Key+"/delivered",
			"rule", "A handler gets the event once, with its type and every field of its payload.",
			"proves", string(spec.ProvesWire), "about", e.Key,
			"when", api.ObjectOf("fires", []string{e.Key}),
			"extension", source,
			"steps", []api.Value{
				api.ObjectOf("tool", "probe"), emit.Clone().Set("seen", []api.Value{expected.Set("$rest", true)}),
			},
		), api.ObjectOf(
			"name", "events/"+e.Key+"/deferred",
			"rule", "Subscribing to a deferred event is accepted with a diagnostic, and the handler never runs.",
			"proves", string(spec.ProvesWire), "about", e.Key,
			"when", api.ObjectOf("deferred", []string{e.Key}),
			"extension", source,
			"steps", []api.Value{
				api.ObjectOf("tool", "probe", "diagnostics", diagnosed), emit.Set("seen", []api.Value{}),
			},
		))
	}
	return renderCases(s, cases)
}

// withRest lets a runtime fill in more of an object than the host sent.
func withRest(v api.Value) api.Value {
	if object, ok := v.(*api.Object); ok {
		return object.Clone().Set("$rest", true)
	}
	return v
}

func renderCases(s *spec.Spec, cases []api.Value) ([]byte, error) {
	if len(cases) == 0 {
		return nil, nil
	}
	content, err := yaml.MarshalWithOptions(ordered(api.ObjectOf("version", spec.FormatVersion, "cases", cases)),
		yaml.UseLiteralStyleIfMultiline(true), yaml.IndentSequence(true), yaml.AutoInt())
	return append([]byte("# "+header(s)+"\n"), content...), err
}

// ordered converts a value to the types whose key order the YAML library keeps.
func ordered(v api.Value) any {
	switch v := v.(type) {
	case []api.Value:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = ordered(item)
		}
		return list
	case *api.Object:
		pairs := yaml.MapSlice{}
		for key, value := range v.All() {
			pairs = append(pairs, yaml.MapItem{Key: key, Value: ordered(value)})
		}
		return pairs
	}
	return api.Plain(v)
}
