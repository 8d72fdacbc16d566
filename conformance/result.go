package conformance

import "github.com/pikit-dev/pikit/conformance/internal/driver"

// ReportVersion is the version of a [Report]'s JSON form.
const ReportVersion = 1

// Status is how a case ended.
type Status string

// A case that the profile selects and that did not run is Skipped, never Passed.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
	Known   Status = "known" // it failed, as the known-failures file says
)

// Cause is the kind of a [Failure].
type Cause string

// The causes. After any of the first five, the runtime is restarted.
const (
	Hang     Cause = driver.Hang     // no answer in time
	Crash    Cause = driver.Crash    // the runtime ended
	Flood    Cause = driver.Flood    // more output than any case needs
	Junk     Cause = driver.Junk     // output that is not the protocol
	Refusal  Cause = driver.Refusal  // the handshake failed
	Mismatch Cause = driver.Mismatch // the runtime did something else than the case says
	Fixed    Cause = "fixed"         // a known failure passed
)

// Failure is all that is needed to understand a failed case.
type Failure struct {
	Cause   Cause  `json:"cause"`
	Message string `json:"message"`
	// Step counts from 1, and is 0 outside the steps. At is its file and line, or else the case's.
	Step int    `json:"step,omitzero"`
	At   string `json:"at"`
	// Diff lists where the step's trace differs, and Trace is what was observed.
	Diff    string   `json:"diff,omitzero"`
	Trace   string   `json:"trace,omitzero"`
	Sources []Source `json:"sources"`
	// Stderr is the end of what the runtime wrote there during the case.
	Stderr string `json:"stderr,omitzero"`
	// Repeat is the command that runs the case alone, if [Options.Repeat] was set.
	Repeat string `json:"repeat,omitzero"`
}

// Source is one of a case's files.
type Source struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Result is the end of one case.
type Result struct {
	Name   string `json:"name"`
	Rule   string `json:"rule"`
	Status Status `json:"status"`
	// Reason says why the case was skipped, or why it is known to fail.
	Reason       string   `json:"reason,omitzero"`
	Failure      *Failure `json:"failure,omitzero"`
	Milliseconds int64    `json:"milliseconds"`
}

// Report is the end of a run.
type Report struct {
	Version int `json:"version"`
	// Runtime is the name and version that the runtime gave in the handshake.
	Runtime string `json:"runtime"`
	Dialect string `json:"dialect"`
	Profile string `json:"profile"`
	Shard   string `json:"shard,omitzero"`
	Passed  int    `json:"passed"`
	Failed  int    `json:"failed"`
	Skipped int    `json:"skipped"`
	Known   int    `json:"known"`
	// Stopped says why the run ended before its last case.
	Stopped      string   `json:"stopped,omitzero"`
	Milliseconds int64    `json:"milliseconds"`
	Cases        []Result `json:"cases"`
}

// OK reports whether the run came to its end with no failure but known ones.
func (r *Report) OK() bool { return r.Failed == 0 && r.Stopped == "" }

// Add appends a result and counts it.
func (r *Report) Add(result Result) {
	r.Cases = append(r.Cases, result)
	switch result.Status {
	case Passed:
		r.Passed++
	case Skipped:
		r.Skipped++
	case Known:
		r.Known++
	default:
		r.Failed++
	}
}
