package spec

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
)

// CaseFile is a file of conformance cases. docs/cases.md describes the format.
type CaseFile struct {
	Pos     Pos     `json:"-"`
	Version int     `json:"version"`
	Cases   []*Case `json:"cases"`
}

// Case is extension source, what a host does with it, and what must come of that.
type Case struct {
	Pos  Pos    `json:"-"`
	Name string `json:"name"`
	// Rule is the promise that the case holds a runtime to.
	Rule string `json:"rule"`
	// Covers lists the members whose effect the case checks. It applies only
	// where all of them are supported.
	Covers  []Name        `json:"covers,omitzero"`
	When    Condition     `json:"when,omitzero"`
	Budgets Map[Duration] `json:"budgets,omitzero"`
	// Extension is the source of the case's one extension, main.ts. Files are
	// written beside it.
	Extension string      `json:"extension,omitzero"`
	Files     Map[string] `json:"files,omitzero"`
	// Load lists the paths to load, when that is not just main.ts.
	Load  []string `json:"load,omitzero"`
	Steps []*Step  `json:"steps"`

	// Folder is where the case's file is on disk, and empty for a built-in case.
	Folder string `json:"-"`
}

// Condition says under which profiles a case applies.
type Condition struct {
	Supported []Name `json:"supported,omitzero"`
	Inert     []Name `json:"inert,omitzero"`
	// Fires and Deferred list events.
	Fires    []Name `json:"fires,omitzero"`
	Deferred []Name `json:"deferred,omitzero"`
	// Notifies lists events that fire and whose results are ignored.
	Notifies []Name    `json:"notifies,omitzero"`
	Folds    Map[Name] `json:"folds,omitzero"`
	Policies Map[Name] `json:"policies,omitzero"`
	// Budgeted lists the budgets that must have a limit, and Unbudgeted those that must not.
	Budgeted   []Name `json:"budgeted,omitzero"`
	Unbudgeted []Name `json:"unbudgeted,omitzero"`
}

// Step is one action of the scripted host and the trace that it must leave.
type Step struct {
	Pos Pos `json:"-"`

	// A step has exactly one of these actions.
	Call    string   `json:"call,omitzero"`    // any wire method, with With as its params
	Emit    string   `json:"emit,omitzero"`    // an event, with With as its payload
	Tool    string   `json:"tool,omitzero"`    // a tool, with With as its input
	Command string   `json:"command,omitzero"` // a command, with Args as its text
	Await   string   `json:"await,omitzero"`   // the end of the step that ran As this
	WaitFor string   `json:"waitFor,omitzero"` // the next request of this host method
	Release string   `json:"release,omitzero"` // answers the oldest held request of this method With this
	Sleep   Duration `json:"sleep,omitzero"`

	With    api.Value `json:"with,omitzero"`
	Args    string    `json:"args,omitzero"`
	Session string    `json:"session,omitzero"`
	// As starts the request and goes on without waiting for its answer.
	As string `json:"as,omitzero"`
	// Replies are queued as the host's answers, before the action.
	Replies []*Reply `json:"replies,omitzero"`

	// Result and Edited are checked when given; $absent stands for none.
	Result api.Value `json:"result,omitzero"`
	Edited api.Value `json:"edited,omitzero"`
	// Error is the code with which the request must fail, and ErrorMessage its text.
	Error        string    `json:"error,omitzero"`
	ErrorMessage api.Value `json:"errorMessage,omitzero"`
	// Keep names parts of the result by their dotted paths. In later steps, $NAME stands for each.
	Keep Map[string] `json:"keep,omitzero"`
	// Seen is what the extension passed to see() since it was last asked.
	Seen []api.Value `json:"seen,omitzero"`
	// Host lists the requests that reach the host during the step, each as
	// {METHOD: params}. Left out, there must be none.
	Host []*api.Object `json:"host,omitzero"`
	// Diagnostics is the session's whole list after the step. Left out, it
	// must be what the last step that gave one expected.
	Diagnostics []*api.Object `json:"diagnostics,omitzero"`
	// Published is checked against the last params of each *.publish method named.
	Published *api.Object `json:"published,omitzero"`
}

// Reply is the scripted host's answer to one request.
type Reply struct {
	To     string    `json:"to"`
	Result api.Value `json:"result,omitzero"`
	Error  string    `json:"error,omitzero"`
	// Hold leaves the request unanswered until a step releases it.
	Hold bool `json:"hold,omitzero"`
}

// mainFile holds a case's Extension.
const mainFile = "main.ts"

// Sources returns the files of the case's own folder, by relative path.
func (c *Case) Sources() Map[string] {
	if c.Extension == "" {
		return c.Files
	}
	return append(Map[string]{{Key: mainFile, Value: c.Extension}}, c.Files...)
}

// Paths returns what the case's sessions load. A path that is none of the case's
// own files or folders is looked for beside its case file.
func (c *Case) Paths() []string {
	if c.Load == nil {
		return []string{mainFile}
	}
	paths := slices.Clone(c.Load)
	for i, name := range paths {
		if c.Folder != "" && !c.holds(name) && !filepath.IsAbs(name) {
			if _, err := os.Stat(filepath.Join(c.Folder, name)); err == nil {
				paths[i] = filepath.Join(c.Folder, name)
			}
		}
	}
	return paths
}

func (c *Case) holds(name string) bool {
	name = path.Clean(name)
	return slices.ContainsFunc(c.Sources().Keys(), func(file string) bool {
		return name == "." || file == name || strings.HasPrefix(file, name+"/")
	})
}

// Applies reports whether the profile selects the case.
func (c *Case) Applies(p *api.Profile) bool {
	all := func(names []Name, holds func(string) bool) bool {
		return !slices.ContainsFunc(names, func(n Name) bool { return !holds(n.Text) })
	}
	for _, fold := range c.When.Folds {
		if p.Events[fold.Key].Fold != fold.Value.Text {
			return false
		}
	}
	for _, policy := range c.When.Policies {
		if p.Policies[policy.Key] != policy.Value.Text {
			return false
		}
	}
	return all(slices.Concat(c.Covers, c.When.Supported), func(id string) bool { return p.Members[id].Works() }) &&
		all(c.When.Inert, func(id string) bool { return p.Members[id].Inert() }) &&
		all(c.When.Fires, func(e string) bool { return p.Events[e].Fires() }) &&
		all(c.When.Deferred, func(e string) bool { return p.Events[e].Capability == api.DeferredEvent }) &&
		all(c.When.Notifies, func(e string) bool { return p.Events[e].Capability == api.Notification }) &&
		all(c.When.Budgeted, func(b string) bool { return p.Budgets[b] > 0 }) &&
		all(c.When.Unbudgeted, func(b string) bool { return p.Budgets[b] == 0 })
}
