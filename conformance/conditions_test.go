package conformance_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/conformance"
	"github.com/pikit-dev/pikit/conformance/report"
	"github.com/pikit-dev/pikit/spec"
)

// A third party's profile selects cases by their conditions alone. So a scenario
// must also pass under a profile that differs in all that it does not name.
func TestScenariosNameAllThatTheyNeed(t *testing.T) {
	dialect, err := spec.Builtin("pi")
	if err != nil {
		t.Fatal(err)
	}
	done := map[string]bool{}
	for _, profile := range []string{"desktop", "headless"} {
		whole := load(t, "pi", profile)
		for _, c := range whole.Cases {
			if done[c.Name] || strings.Contains(c.Pos.File, "/generated/") {
				continue
			}
			done[c.Name] = true
			t.Run(c.Name, func(t *testing.T) {
				t.Parallel()
				suite := only(t, whole, c.Name)
				suite.Profile = contrary(dialect, whole.Profile, c)
				if !c.Applies(suite.Profile) {
					t.Fatal("the contrary profile does not select the case")
				}
				got := suite.Run(t.Context(), ours, conformance.Options{}).Cases[0]
				if got.Status != conformance.Passed {
					t.Errorf("its \"when\" lacks a member, event or policy that it leans on\n%s", report.Explain(got))
				}
			})
		}
	}
}

// contrary returns p with every member inert, every event deferred and every
// policy changed, but for those that the case names and those that the kit needs.
func contrary(dialect *spec.Spec, p *api.Profile, c *spec.Case) *api.Profile {
	named := map[string]bool{"pi.on": true, "pi.registerTool": true, "pi.registerCommand": true, "ownMembers": true}
	for _, name := range slices.Concat(c.Covers, c.When.Supported, c.When.Fires, c.When.Notifies) {
		named[name.Text] = true
	}
	for _, choice := range slices.Concat(c.When.Folds, c.When.Policies) {
		named[choice.Key] = true
	}
	other := *p
	other.Members, other.Events, other.Policies = maps.Clone(p.Members), maps.Clone(p.Events), maps.Clone(p.Policies)
	for id := range other.Members {
		if !named[id] {
			other.Members[id] = api.Unsupported
		}
	}
	for event := range other.Events {
		if !named[event] {
			other.Events[event] = api.EventRule{Capability: api.DeferredEvent}
		}
	}
	for _, policy := range dialect.Policies {
		if values := policy.Value.Values.Keys(); !named[policy.Key] {
			other.Policies[policy.Key] = values[(slices.Index(values, p.Policies[policy.Key])+1)%len(values)]
		}
	}
	return &other
}
