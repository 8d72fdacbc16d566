package spec

import (
	"reflect"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/spec/internal/strict"
)

// This file checks the cases that are played through pi's command line.

// The names that a run's trace has beside those of events.
const (
	LabelSee     = "see"     // an extension called see()
	LabelHeld    = "held"    // an extension waits in held()
	LabelRequest = "request" // the model was asked
	LabelEnd     = "end"     // the client was told that the run is over
	// LabelClient and LabelUI begin the names of the records on standard output.
	LabelClient = "client."
	LabelUI     = "ui."
)

// Recordable are the keys of a step that its "record" can name, beside events.
var Recordable = []string{"order", "seen", "requests", "client", "dialogs", "files", "result"}

// ByCLI reports whether the case is played through pi's command line, and not over the wire.
func (c *Case) ByCLI() bool {
	return c.Proves == ProvesRun || c.Way == "cli" ||
		slices.ContainsFunc(c.Steps, func(s *Step) bool { return s.keyOf("cli") != "" })
}

// keyOf returns the first of the step's keys that belong to one way of playing.
func (s *Step) keyOf(way string) string {
	for field, value := range reflect.ValueOf(s).Elem().Fields() {
		if field.Tag.Get("way") == way && !value.IsZero() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			return name
		}
	}
	return ""
}

// ChecksTrace reports whether the step expects anything of a run, other than its own answer.
func (s *Step) ChecksTrace() bool {
	return s.Order != nil || s.Chains != nil || s.Never != nil || s.Events != nil || s.Fires != nil ||
		s.Seen != nil || s.Requests != nil || s.Client != nil || s.Dialogs != nil || s.Errors != nil || s.Files != nil
}

func (s *Spec) checkProof(c *Case, problems *strict.Problems) {
	fitting := ProvesWire
	if c.ByCLI() {
		fitting = ProvesRun
	}
	if c.Proves == "" {
		c.Proves = fitting
	} else if c.Proves != fitting && c.Proves != ProvesPresence {
		problems.Add(c.Pos, `with these steps, "proves" is %s or %s, not %q`, fitting, ProvesPresence, c.Proves)
	}
	if c.Way != "" && c.Way != "cli" {
		problems.Add(c.Pos, `"way" is cli or is left out, not %q`, c.Way)
	}
	if c.About.Text != "" {
		known := slices.Concat(s.MemberIDs(), s.Events.Keys(), s.Policies.Keys())
		checkNames([]Name{c.About}, "member, event or policy", known, problems)
	}
	for _, model := range c.Models {
		if model.Text("id") == "" {
			problems.Add(c.Pos, `each of "models" needs an "id"`)
		}
	}
	if c.ByCLI() && c.Budgets != nil {
		problems.Add(c.Pos, `a whole run cannot have "budgets", since pi's command line has no flag for them`)
	} else if !c.ByCLI() && c.Without != nil {
		problems.Add(c.Pos, `only a whole run has flags for "without" to leave out`)
	}
}

func (s *Spec) checkRunStep(step *Step, isLast bool, problems *strict.Problems) {
	if key := step.keyOf("wire"); key != "" {
		problems.Add(step.Pos, "%q works only on the wire, and this case is a whole run; make them two cases", key)
	}
	if step.Exit && !isLast {
		problems.Add(step.Pos, `no step can follow "exit"`)
	}
	for _, reply := range step.Replies {
		if !strings.HasPrefix(reply.To, LabelUI) || reply.Error != "" {
			problems.Add(step.Pos, `in a whole run, "replies" are results for dialogs, such as ui.confirm`)
		}
	}
	for _, reply := range step.Model {
		checkModelReply(reply, step.Pos, problems)
	}
	labels := slices.Concat(slices.Concat(step.Chains...), step.Order, step.Never)
	for name := range step.Fires.All() {
		labels = append(labels, name)
	}
	for _, item := range step.Events {
		labels = append(labels, ItemName(item))
	}
	if step.WaitFor != "" {
		labels = append(labels, step.WaitFor)
	}
	s.checkLabels(labels, step.Pos, problems)
	for _, item := range slices.Concat(step.Client, step.Dialogs) {
		if ItemName(item) == "" {
			problems.Add(step.Pos, `write each item of "client" and "dialogs" as NAME or {NAME: fields}`)
		}
	}
	for _, name := range step.Record {
		known := slices.Concat(s.Events.Keys(), Recordable, []string{LabelSee})
		first, part, _ := strings.Cut(name, ".")
		if !slices.Contains(known, first) {
			problems.Unknown(step.Pos, "thing to record", name, known)
		} else if field, _, isDeep := strings.Cut(part, "."); isDeep && first != "files" {
			problems.Add(step.Pos, "only whole fields are recorded: write %s.%s for %s", first, field, name)
		}
	}
	checkFileNames(step.Files, problems)
	patterns := []api.Value{step.Events, step.Fires, step.Client, step.Dialogs}
	for _, record := range slices.Concat(step.Requests, step.Errors) {
		patterns = append(patterns, record)
	}
	for _, file := range step.Files {
		patterns = append(patterns, file.Value)
	}
	checkExpressions(patterns, step.Pos, problems)
}

// checkLabels refuses a misspelt name, which under "never" would be a check that cannot fail.
func (s *Spec) checkLabels(labels []string, at Pos, problems *strict.Problems) {
	known := append(s.Events.Keys(), LabelSee, LabelHeld, LabelRequest, LabelEnd)
	for _, label := range labels {
		name, _, _ := strings.Cut(label, " ")
		if !slices.Contains(known, name) && !strings.HasPrefix(name, LabelClient) && !strings.HasPrefix(name, LabelUI) {
			problems.Unknown(at, "event", name, known)
		}
	}
}

// ItemName returns NAME for an item that is written NAME or {NAME: value}, and otherwise nothing.
func ItemName(item api.Value) string {
	if record, ok := item.(*api.Object); ok && record.Len() == 1 {
		for name := range record.All() {
			return name
		}
	}
	name, _ := item.(string)
	return name
}

// Pieces returns the parts in which the reply's text streams, and false if it is no text.
func (r *ModelReply) Pieces() (pieces []string, ok bool) {
	if whole, isText := r.Text.(string); isText {
		return []string{whole}, true
	}
	items, isList := r.Text.([]api.Value)
	for _, item := range items {
		piece, isText := item.(string)
		if !isText {
			return nil, false
		}
		pieces = append(pieces, piece)
	}
	return pieces, isList || r.Text == nil
}

func checkModelReply(reply *ModelReply, at Pos, problems *strict.Problems) {
	_, isText := reply.Pieces()
	switch {
	case !isText:
		problems.Add(at, `the model's "text" is a string or a list of strings; put a number in quotes`)
	case !slices.Contains([]string{"", "start", "end"}, reply.Hold):
		problems.Add(at, `the model's "hold" is start or end, not %q`, reply.Hold)
	case reply.Status == 0 && reply.Error != "":
		problems.Add(at, `the model's "error" needs a "status", such as 500`)
	case reply.Status != 0 && (reply.Status < 400 || reply.Status > 599):
		problems.Add(at, `the model's "status" is that of an HTTP error, from 400 to 599`)
	case reply.Status != 0 && (reply.Text != nil || reply.Calls != nil || reply.Thinking != ""):
		problems.Add(at, `a reply with a "status" has an "error", and no text, thinking or calls`)
	}
}
