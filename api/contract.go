package api

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Class says how much of a member a host provides.
type Class string

// The support classes. Deferred and Unsupported members are inert: they exist,
// do nothing, give their neutral value and are diagnosed.
const (
	Supported   Class = "supported"
	OnContext   Class = "context"
	Deferred    Class = "deferred"
	Unsupported Class = "unsupported"
)

// Inert reports whether members of the class are stubs.
func (c Class) Inert() bool { return c != Supported && c != OnContext }

// Capability says what a host does with an event's handlers.
type Capability string

// The event capabilities.
const (
	Result        Capability = "result"       // what handlers return is folded and used
	Mutation      Capability = "mutation"     // handlers edit the payload
	Notification  Capability = "notification" // handlers only observe
	DeferredEvent Capability = "deferred"     // subscribing is diagnosed, and the event never fires
)

// EventRule is a profile's treatment of one event.
type EventRule struct {
	Capability Capability `json:"capability"`
	Fold       string     `json:"fold,omitzero"`
}

// Setting is one value of a policy. The dialect packages name them all.
type Setting struct{ Policy, Value string }

// Profile is one host's reading of a dialect, with nothing left to inherit.
type Profile struct {
	Name     string               `json:"name"`
	Dialect  string               `json:"dialect"`
	Members  map[string]Class     `json:"members"`
	Events   map[string]EventRule `json:"events"`
	Policies map[string]string    `json:"policies"`
	// Budgets are in milliseconds. Zero means no limit.
	Budgets map[string]int `json:"budgets"`
}

// Has reports whether the profile chose the setting.
func (p *Profile) Has(s Setting) bool { return p.Policies[s.Policy] == s.Value }

// Budget returns the named time limit, or zero when there is none.
func (p *Profile) Budget(name string) time.Duration {
	return time.Duration(p.Budgets[name]) * time.Millisecond
}

// WithBudgets returns a copy of the profile with some budgets replaced.
func (p *Profile) WithBudgets(milliseconds map[string]int) *Profile {
	changed := *p
	changed.Budgets = map[string]int{}
	maps.Copy(changed.Budgets, p.Budgets)
	maps.Copy(changed.Budgets, milliseconds)
	return &changed
}

// Dialect is what a runtime needs to know of a spec.
type Dialect struct {
	Name string
	// Upstream is the version of the program whose API the dialect describes.
	Upstream string
	// Owners lists the members of each object, inherited ones included.
	Owners map[string][]*Member
	Events map[string]Event
	// Modules is keyed by each module's own name.
	Modules  map[string]Module
	Policies map[string][]string
	// Defaults holds, for each policy, the value of a profile that gives none.
	Defaults map[string]string
	Profiles map[string]*Profile
	// Offered names the profiles that our runtime follows. The others describe another program.
	Offered []string
}

// Member is a method or property that extensions can reach.
type Member struct {
	ID       string // as profiles name it: ctx.ui.setWidget
	Name     string // as JavaScript reads it: setWidget
	Label    string // as diagnostics name it: ui.setWidget
	Property bool
	Async    bool
	// Object names the owner that this property holds, if it holds one.
	Object string
	// Own is set for a host's own member, which upstream does not have.
	Own bool
	// Registers is set when bad arguments count as a bad registration.
	Registers bool
	// Acts is set when the member needs a started session.
	Acts bool
	// Adapted is set when the generated interfaces have a method for the member.
	Adapted bool
	// Neutral is what the member gives while it is inert.
	Neutral Value
}

// Event is something that extensions can subscribe to.
type Event struct {
	// Signal names the payload field that the runtime fills with an AbortSignal.
	Signal string
}

// Module is something that extensions can import from the host.
type Module struct {
	Aliases []string
	// Exports are the names that really work.
	Exports []string
	// Inert are the names that exist only so that importing them succeeds.
	Inert []string
}

// Profile returns the built-in profile of that name.
func (d *Dialect) Profile(name string) (*Profile, error) {
	if p, ok := d.Profiles[name]; ok {
		return p, nil
	}
	known := strings.Join(slices.Sorted(maps.Keys(d.Profiles)), ", ")
	return nil, Errorf(NotFound, "the %s dialect has no profile %q; it has %s", d.Name, name, known)
}

// Complete returns a copy of p in which each policy that p does not mention has its default.
func (d *Dialect) Complete(p *Profile) *Profile {
	complete := *p
	complete.Policies = maps.Clone(d.Defaults)
	maps.Copy(complete.Policies, p.Policies)
	return &complete
}

// Hint ends a message with the built-in profile in which the outcome is another, as in
// "; it works in the headless profile". It is empty if there is none.
func (d *Dialect) Hint(outcome string, holds func(*Profile) bool) string {
	for _, name := range d.Offered {
		if holds(d.Profiles[name]) {
			return "; " + outcome + " in the " + name + " profile"
		}
	}
	return ""
}

// MemberHint is [Dialect.Hint] for an inert member.
func (d *Dialect) MemberHint(id string) string {
	return d.Hint("it works", func(p *Profile) bool { return !p.Members[id].Inert() })
}

// EventHint is [Dialect.Hint] for a deferred event.
func (d *Dialect) EventHint(event string) string {
	return d.Hint("it fires", func(p *Profile) bool { return p.Events[event].Capability != DeferredEvent })
}

// SettingHint is [Dialect.Hint] for something that follows from a policy's value.
func (d *Dialect) SettingHint(outcome string, cause Setting) string {
	return d.Hint(outcome, func(p *Profile) bool { return !p.Has(cause) })
}

// Check reports whether a runtime built on the generated interfaces can honour p.
func (d *Dialect) Check(p *Profile) error {
	if p.Dialect != d.Name {
		return Errorf(InvalidArgument, "profile %q is for the %s dialect, not %s", p.Name, p.Dialect, d.Name)
	}
	lacking := map[string]bool{}
	for _, members := range d.Owners {
		for _, m := range members {
			if !p.Members[m.ID].Inert() && !m.Adapted && m.Object == "" {
				lacking[m.ID] = true
			}
		}
	}
	for policy, values := range d.Policies {
		if !slices.Contains(values, p.Policies[policy]) {
			lacking[fmt.Sprintf("%s: %q", policy, p.Policies[policy])] = true
		}
	}
	if len(lacking) > 0 {
		return Errorf(NotSupported, "profile %q asks for what this runtime lacks: %s",
			p.Name, strings.Join(slices.Sorted(maps.Keys(lacking)), ", "))
	}
	return nil
}
