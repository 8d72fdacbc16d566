package conformance_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/conformance"
	"github.com/pikit-dev/pikit/conformance/report"
	"github.com/pikit-dev/pikit/gen"
	"github.com/pikit-dev/pikit/spec"
)

// .ci/run plays all the whole runs against real pi. These tests hold that they can fail.

// piProgram returns real pi's command, with some words between Node and its script.
func piProgram(t *testing.T, between ...string) []string {
	t.Helper()
	realPi(t)
	script := filepath.Join(os.Getenv("PIKIT_PI"), "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js")
	return slices.Concat([]string{os.Getenv("PIKIT_NODE")}, between, []string{script})
}

func runs(t *testing.T, profile string, program []string, paths ...string) *conformance.Suite {
	t.Helper()
	suite, err := conformance.Open(conformance.Selection{Dialect: "pi", Profile: profile, Program: program, NoWire: true, Paths: paths})
	if err != nil {
		t.Fatal(err)
	}
	return suite
}

var brokenPrograms = []struct {
	fault, caughtBy string
	cause           conformance.Cause
}{
	{"systemPromptIgnored", "runs/loop/request", conformance.Mismatch},
	{"builtInToolsStayOn", "runs/tools/requests", conformance.Mismatch},
	{"projectAlwaysTrusted", "runs/project/untrusted-code-does-not-run", conformance.Mismatch},
	{"steeringIsAFollowUp", "runs/queues/steering-before-follow-ups", conformance.Mismatch},
	{"abortIgnored", "runs/aborts/during-the-answer", conformance.Hang},
	{"imagesDropped", "runs/images/in-a-prompt", conformance.Mismatch},
	{"refusalIsAYes", "runs/tools/gate-asks-the-user", conformance.Mismatch},
	{"instructionsDropped", "runs/compaction/by-the-user", conformance.Mismatch},
	{"forkIsAClone", "runs/sessions/fork", conformance.Mismatch},
	{"neverSettles", "runs/loop/order", conformance.Hang},
	{"deltasTwice", "runs/loop/text-streams-in-pieces", conformance.Mismatch},
	{"errorsHidden", "runs/loop/throwing-handler", conformance.Mismatch},
	{"noticesLoseTheirLevel", "runs/dialogs/notices-and-status", conformance.Mismatch},
	{"retriesUnannounced", "runs/retries/then-success", conformance.Mismatch},
	{"logsToTheClient", "runs/loop/order", conformance.Junk},
	{"crashesInACall", "runs/tools/order", conformance.Crash},
	{"exitsWithAnError", "runs/loop/start-and-exit", conformance.Crash},
	{"everyCallBlocked", "runs/tools/order", conformance.Mismatch},
	{"argumentsChanged", "runs/tools/payloads", conformance.Mismatch},
	{"errorsLookLikeSuccess", "runs/tools/throw", conformance.Mismatch},
	{"historyForgotten", "runs/loop/second-prompt", conformance.Mismatch},
	{"promptsInCapitals", "runs/loop/request", conformance.Mismatch},
	{"compactionNeverHappens", "runs/compaction/past-the-threshold", conformance.Mismatch},
	{"payloadLacksAField", "events/turn_start/fires", conformance.Mismatch},
	{"payloadOfAnotherType", "events/agent_settled/fires", conformance.Mismatch},
	{"memberMissing", "members/ctx.ui.setTitle/exists", conformance.Mismatch},
	{"keyNotSent", "runs/loop/request", conformance.Mismatch},
	{"resultsInReverse", "runs/tools/parallel", conformance.Mismatch},
	{"thinkingNotSentBack", "runs/thinking/is-sent-back", conformance.Mismatch},
	{"asksTheModelTwice", "runs/loop/state-outlives-a-prompt", conformance.Mismatch},
}

func TestBrokenProgramsAreCaught(t *testing.T) {
	var names []string
	for _, broken := range brokenPrograms {
		names = append(names, broken.caughtBy)
		t.Run(broken.fault, func(t *testing.T) {
			t.Parallel()
			suite := only(t, runs(t, "upstream", piProgram(t, "testdata/wrapper.mjs", broken.fault)), broken.caughtBy)
			var options conformance.Options
			if broken.cause == conformance.Hang {
				options.Timeout = 10 * time.Second
			}
			got := suite.Run(t.Context(), nil, options).Cases[0]
			if got.Status != conformance.Failed || got.Failure.Cause != broken.cause || got.Failure.Step == 0 {
				t.Errorf("%s: %s, want a %s in a step\n%s", got.Name, got.Status, broken.cause, report.Explain(got))
			}
		})
	}
	t.Run("the wrapper alone breaks nothing", func(t *testing.T) {
		t.Parallel()
		suite := only(t, runs(t, "upstream", piProgram(t, "testdata/wrapper.mjs", "none")), slices.Compact(slices.Sorted(slices.Values(names)))...)
		for _, got := range suite.Run(t.Context(), nil, conformance.Options{}).Cases {
			if got.Status != conformance.Passed {
				t.Errorf("%s\n%s", got.Name, report.Explain(got))
			}
		}
	})
}

func TestAnInventedEventDoesNotPass(t *testing.T) {
	suite := runs(t, "upstream", piProgram(t))
	project := t.TempDir()
	if err := os.CopyFS(filepath.Join(project, "spec"), os.DirFS("../spec")); err != nil {
		t.Fatal(err)
	}
	invented := "version: 1\nevents:\n  unprovoked: {doc: Invented., since: 9.0.0}\n  provoked: {doc: Invented., since: 9.0.0}\n" +
		"provocations:\n  invented: {doc: asked, events: [provoked], case: {steps: [{prompt: Hello, model: [{text: Hi}]}]}}\n"
	err := os.WriteFile(filepath.Join(project, "spec/pi/invented.yaml"), []byte(invented), 0o644)
	for _, name := range []string{"upstream", "desktop"} {
		file := filepath.Join(project, "spec/pi/profiles", name+".yaml")
		text, _ := os.ReadFile(file)
		edited := strings.Replace(string(text), "  notification:\n", "  notification:\n    - unprovoked\n    - provoked\n", 1)
		if err == nil {
			err = os.WriteFile(file, []byte(edited), 0o644)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	generated, err := gen.Generate(os.DirFS(project))
	if err != nil {
		t.Fatal(err)
	}
	dialect, err := spec.Load(os.DirFS(project), "spec/pi")
	if err == nil {
		suite.Cases, err = dialect.ParseCases("cli.yaml", generated["fixtures/pi/generated/cli.yaml"])
	}
	if err != nil {
		t.Fatal(err)
	}
	suite.Profile.Events["provoked"] = api.EventRule{Capability: api.Notification}
	got := only(t, suite, "events/unprovoked/fires", "events/provoked/fires", "events/agent_start/fires").Run(t.Context(), nil, conformance.Options{})
	want := []string{"events/unprovoked/fires skipped", "events/provoked/fires failed", "events/agent_start/fires passed"}
	if !slices.Equal(statuses(got), want) || !strings.Contains(got.Cases[0].Reason, "not exercised") {
		t.Errorf("got %v, and the reason %q", statuses(got), got.Cases[0].Reason)
	}
}

// The scenarios are recordings. Recording some again from real pi must change nothing.
func TestRecordingFromRealPiGivesTheScenariosBack(t *testing.T) {
	program, dir := piProgram(t), t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../fixtures/pi/runs")); err != nil {
		t.Fatal(err)
	}
	suite := runs(t, "upstream", program, dir)
	if err := suite.Only("^runs/(loop/turn-payloads|tools/blocked|sessions/fork|retries/then-success|dialogs/answered|compaction/by-the-user)$"); err != nil {
		t.Fatal(err)
	}
	got, changed, err := suite.Record(t.Context(), conformance.Options{})
	if err != nil || got.Passed != 6 || len(changed) > 0 {
		t.Errorf("%d cases passed, and %v changed (%v)", got.Passed, changed, err)
	}
}
