// Package conformance tells whether a runtime keeps the contract. It sees a
// runtime only through the wire, ours included.
package conformance

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/fixtures"
	"github.com/pikit-dev/pikit/spec"
)

// Runtime is the runtime under test: it serves the wire on in and out until in
// ends or ctx does.
type Runtime func(ctx context.Context, in io.Reader, out, stderr io.Writer) error

// Suite is the cases that one profile selects.
type Suite struct {
	Profile *api.Profile
	Cases   []*spec.Case
	helpers map[string][]byte
}

// Load returns the built-in cases of a dialect that apply to a profile, which
// is a built-in name, a YAML file, or "" for the default.
func Load(dialect, profile string) (*Suite, error) {
	s, err := spec.Builtin(dialect)
	if err != nil {
		return nil, err
	}
	suite := &Suite{}
	if suite.Profile, err = s.Profile(profile); err != nil {
		return nil, err
	} else if suite.helpers, err = fixtures.Helpers(dialect); err != nil {
		return nil, err
	}
	folder, err := fixtures.Cases(dialect)
	if err != nil {
		return nil, err
	}
	all, err := s.LoadCases(folder, "fixtures/"+dialect)
	suite.Cases = slices.DeleteFunc(all, func(c *spec.Case) bool { return !c.Applies(suite.Profile) })
	return suite, err
}

// Status is how a case ended.
type Status string

// A case that the profile selects and that did not run is Skipped, never Passed.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Result is the end of one case.
type Result struct {
	Name   string `json:"name"`
	Rule   string `json:"rule"`
	Status Status `json:"status"`
	// Failure says at which step the case failed, and how the traces differ.
	Failure      string `json:"failure,omitzero"`
	Stderr       string `json:"stderr,omitzero"`
	Milliseconds int64  `json:"milliseconds"`
}

// Report is the end of a run.
type Report struct {
	Dialect string   `json:"dialect"`
	Profile string   `json:"profile"`
	Passed  int      `json:"passed"`
	Failed  int      `json:"failed"`
	Skipped int      `json:"skipped"`
	Cases   []Result `json:"cases"`
}

// Run runs every case. A runtime that fails one is started afresh for the next.
func (s *Suite) Run(ctx context.Context, runtime Runtime) Report {
	report := Report{Dialect: s.Profile.Dialect, Profile: s.Profile.Name, Cases: []Result{}}
	var link *connection
	for _, c := range s.Cases {
		result, began := Result{Name: c.Name, Rule: c.Rule, Status: Passed}, time.Now()
		if link == nil && ctx.Err() == nil {
			link = connect(ctx, runtime)
		}
		if ctx.Err() != nil {
			result.Status = Skipped
			report.Skipped++
		} else if err := s.play(ctx, link, c); err != nil {
			link.close()
			result.Status, result.Failure, result.Stderr, link = Failed, err.Error(), link.stderr.String(), nil
			report.Failed++
		} else {
			report.Passed++
		}
		result.Milliseconds = time.Since(began).Milliseconds()
		report.Cases = append(report.Cases, result)
	}
	if link != nil {
		link.close()
	}
	return report
}
