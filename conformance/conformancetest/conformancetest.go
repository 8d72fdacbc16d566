// Package conformancetest runs the conformance kit as Go subtests, so that
// go test's -run and -skip flags, and tools such as gotestsum, see each case.
package conformancetest

import (
	"testing"

	"github.com/pikit-dev/pikit/conformance"
	"github.com/pikit-dev/pikit/conformance/report"
)

// Run plays each case of the suite as a subtest of t, in order. A known failure
// is a skipped test, and fails if it passes.
func Run(t *testing.T, suite *conformance.Suite, runtime conformance.Runtime) {
	t.Helper()
	player := suite.Player(runtime, conformance.Options{})
	defer player.Close()
	for _, c := range suite.Cases {
		t.Run(c.Name, func(t *testing.T) {
			switch result, err := player.Play(t.Context(), c); {
			case err != nil:
				t.Fatal(err)
			case result.Status == conformance.Failed:
				t.Error(report.Explain(result))
			case result.Status == conformance.Known || result.Status == conformance.Flaky:
				t.Skip("known to fail:", result.Reason)
			case result.Status == conformance.Skipped:
				t.Skip(result.Reason)
			}
		})
	}
}
