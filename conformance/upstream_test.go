package conformance_test

import (
	"os"
	"testing"

	"github.com/pikit-dev/pikit/conformance"
	"github.com/pikit-dev/pikit/conformance/conformancetest"
	"github.com/pikit-dev/pikit/conformance/report"
)

func realPi(t *testing.T) conformance.Runtime {
	t.Helper()
	node := os.Getenv("PIKIT_NODE")
	if node == "" || os.Getenv("PIKIT_PI") == "" {
		t.Skip("set PIKIT_NODE and PIKIT_PI to test against real pi")
	}
	return conformance.Command(node, "adapters/upstream/main.ts")
}

func TestRealPiKeepsUpstream(t *testing.T) {
	runtime, suite := realPi(t), load(t, "pi", "upstream")
	if len(suite.Cases) < 150 {
		t.Errorf("the profile selects only %d cases", len(suite.Cases))
	}
	conformancetest.Run(t, suite, runtime)
}

// Each case holds one thing that PI-Desktop and pi do differently.
func TestRealPiFailsDesktopWhereTheyDiffer(t *testing.T) {
	runtime := realPi(t)
	differences := []string{
		"folds/prompt-chains", "folds/last-messages", "folds/last-payload", "folds/headers-discarded-after-a-throw",
		"folds/first-block", "folds/throwing-gate-allows", "folds/merged-result", "folds/any-cancel",
		"events/notification-has-no-result", "events/turn-end-has-no-result", "events/deferred-is-accepted",
		"events/unknown-name-is-diagnosed", "events/on-returns-nothing",
		"members/pi.sendMessage/inert", "members/pi.events.emit/inert", "members/ctx.ui.setWidget/inert",
		"members/ctx.sessionManager.getEntries/inert", "members/ctx.switchSession/inert",
		"members/pi.registerAgent/present",
		"loading/failure-is-isolated", "loading/terminal-import-is-diagnosed-on-use",
		"lifecycle/late-calls-are-rejected", "lifecycle/signal-aborts-when-the-handler-ends",
		"tools/earlier-name-wins", "tools/invalid-is-dropped", "tools/only-deferred-tools-switch",
		"commands/resolution-order", "commands/flags-give-their-defaults",
		"exec/environment", "exec/timeout-and-signal", "agents/providers-are-agents",
		"prompts/one-at-a-time", "prompts/options-are-ignored", "prompts/nobody-can-answer",
		"session/message-parts-are-concatenated",
		"models/thinking-level-as-given",
	}
	for _, c := range only(t, load(t, "pi", "desktop"), differences...).Run(t.Context(), runtime,
		conformance.Options{}).Cases {
		if c.Status != conformance.Failed || c.Failure.Cause != conformance.Mismatch {
			t.Errorf("%s: %s, want a mismatch\n%s", c.Name, c.Status, report.Explain(c))
		}
	}
}

func TestRealPiHasNoHandlerBudget(t *testing.T) {
	runtime := realPi(t)
	suite := only(t, load(t, "pi", "desktop"), "events/order", "folds/stalled-gate-allows")
	got := suite.Run(t.Context(), runtime, conformance.Options{Timeout: conformance.DefaultTimeout / 2}).Cases
	if got[0].Status != conformance.Passed || got[1].Status != conformance.Failed ||
		got[1].Failure.Cause != conformance.Hang {
		t.Errorf("got %s and %s, want a pass and a hang\n%s%s", got[0].Status, got[1].Status, report.Explain(got[0]),
			report.Explain(got[1]))
	}
}
