package peer

import (
	"fmt"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/conformance/internal/match"
)

// The causes of a [Failure].
const (
	Mismatch = "mismatch"
	Refusal  = "refusal"
	Hang     = "hang"
	Crash    = "crash"
	Flood    = "flood"
	Junk     = "junk"
)

// Uncoded stands for the code of an error that has none.
const Uncoded = "FAILED"

// Failure is why a program failed a case.
type Failure struct {
	Cause, Message string
	// Step counts from 1, and is 0 outside the steps. At is its place in the case's file.
	Step int
	At   string
	// Diff, Trace and Rows are set when a step's trace differs.
	Diff, Trace string
	Rows        []match.Row
	Stderr      string
}

func (f *Failure) Error() string { return f.Message }

// Failf returns a failure with a formatted message.
func Failf(cause, format string, args ...any) *Failure {
	return &Failure{Cause: cause, Message: fmt.Sprintf(format, args...)}
}

// Differs returns the failure of a step whose trace does not fit. shown is what it prints of the trace.
func Differs(want, got *api.Object, shown string) *Failure {
	return &Failure{
		Cause: Mismatch, Message: "the trace differs", Diff: match.Difference(want, got), Trace: shown,
		Rows: match.SideBySide(want, got),
	}
}

// Excerpt quotes the start of a line.
func Excerpt(line []byte) string { return fmt.Sprintf("%.200q", line) }
