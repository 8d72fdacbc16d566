package pi_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pi"
	"github.com/pikit-dev/pikit/runtime/pi"
)

// role writes an extension that can be crashed by the command "crash", and whose factory also runs body.
func role(t *testing.T, body string) string {
	path := filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "role.ts")
	source := fmt.Sprintf(`import * as is from %q; export default (pi) => { is.crashable(pi); %s }`,
		extensions("guard.ts")[0], body)
	must(0, os.WriteFile(path, []byte(source), 0o600))
	return path
}

// refusal returns why a call of the host's bash is blocked, or "".
func refusal(t *testing.T, s *pi.Session) string {
	verdict := must(s.Events().ToolCall(t.Context(), &contract.ToolCallEvent{ToolName: "bash", Input: &api.Object{}}))
	if verdict == nil {
		return ""
	}
	return verdict.Reason
}

func TestCallsAreRefusedWhileAGuardIsSetAside(t *testing.T) {
	for body, guards := range map[string]bool{
		"is.gating(pi)": true, "is.replacing(pi)": true, `pi.on("session_start", () => is.gating(pi))`: true,
		`pi.on("turn_end", () => {})`: false,
	} {
		t.Run(body, func(t *testing.T) {
			engine, path := open(t, pi.Options{}), role(t, body)
			options := pi.SessionOptions{Paths: []string{path}}
			crashed, earlier := start(t, engine, options), start(t, engine, options)
			_, _ = crashed.RunCommand(t.Context(), "crash", "")

			for name, s := range map[string]*pi.Session{
				"crashed": crashed, "earlier": earlier, "later": start(t, engine, options),
			} {
				if reason := refusal(t, s); strings.Contains(reason, "call stack") != guards {
					t.Errorf("the %s session says %q", name, reason)
				}
				_, err := s.ExecuteTool(t.Context(), pi.ToolCall{Name: "bash"})
				if (api.CodeOf(err) == api.Denied) != guards {
					t.Errorf("running a tool in the %s session gives %v", name, err)
				}
			}
			if reason := refusal(t, start(t, engine, pi.SessionOptions{})); reason != "" {
				t.Errorf("a session that never had the guard says %q", reason)
			}
			must(0, crashed.Reload(t.Context(), nil))
			if reason := refusal(t, crashed); reason != "" {
				t.Errorf("after a reload: %q", reason)
			}
		})
	}
}

func TestAGateThatDoesNotSurviveAReloadRefuses(t *testing.T) {
	path := role(t, "is.gating(pi)")
	s := start(t, open(t, pi.Options{}), pi.SessionOptions{Paths: []string{path}})
	must(0, os.WriteFile(path, []byte("export default ("), 0o600))
	must(0, s.Reload(t.Context(), nil))
	if reason := refusal(t, s); !strings.Contains(reason, "role.ts:1") {
		t.Errorf("got %q", reason)
	}
}

func TestAnExtensionThatNeverStartedCountsAsAGuard(t *testing.T) {
	s := start(t, open(t, pi.Options{}), pi.SessionOptions{Paths: extensions("faulty-import.ts")})
	if reason := refusal(t, s); !strings.Contains(reason, "faulty-import.ts") {
		t.Errorf("got %q", reason)
	}

	s = must(open(t, pi.Options{}).NewSession(pi.SessionOptions{Paths: []string{role(t, "is.gating(pi)")}}))
	ended, end := context.WithCancel(t.Context())
	end()
	_ = s.Start(ended)
	if reason := refusal(t, s); !strings.Contains(reason, "not all extensions were loaded") {
		t.Errorf("after a start that was cut short: %q", reason)
	}
}

func TestACallWaitsForTheGatesOfARestartingSession(t *testing.T) {
	path := role(t, `pi.on("session_start", async (event, ctx) => {
		if (event.reason === "reload") await ctx.ui.confirm("", "");
		pi.on("tool_call", () => ({ block: true, reason: "late gate" }));
	})`)
	var s *pi.Session
	reason := make(chan string, 1)
	s = start(t, open(t, pi.Options{}), pi.SessionOptions{Paths: []string{path}, Host: wire.Host{
		UI: func(context.Context, wire.UIParams) (wire.UIResponse, error) {
			go func() { reason <- refusal(t, s) }()
			_, err := s.Emit(t.Context(), "turn_start", nil) // other events do not wait
			return wire.UIResponse{}, err
		},
	}})
	must(0, s.Reload(t.Context(), nil))
	if got := <-reason; got != "late gate" {
		t.Errorf("got %q", got)
	}
}

func TestAGateSeesWhatTheToolGets(t *testing.T) {
	for _, profile := range []string{"headless", "desktop"} {
		s := start(t, open(t, pi.Options{Profile: must(pi.Profile(profile))}),
			pi.SessionOptions{Paths: extensions("preparing.ts")})
		call := func(input *api.Object, passEdited bool) string {
			event := &contract.ToolCallEvent{ToolName: "wipe", ToolCallID: "c", Input: input}
			if verdict := must(s.Events().ToolCall(t.Context(), event)); verdict != nil {
				return "blocked " + verdict.Reason
			}
			if passEdited {
				input = event.Input
			}
			return pi.Text(must(s.ExecuteTool(t.Context(), pi.ToolCall{Name: "wipe", ID: "c", Input: input})).Content)
		}
		for _, c := range [][2]string{
			{call(api.ObjectOf("file", "keep", "depth", "3"), true), `blocked {"depth":3,"path":"keep#1"}`},
			{call(api.ObjectOf("file", "a"), true), `{"path":"a#2"}`},
			{call(api.ObjectOf("file", "b"), false), `{"path":"b#3"}`},
			{call(&api.Object{}, true), `blocked Validation failed`},
		} {
			if !strings.HasPrefix(c[0], c[1]) {
				t.Errorf("%s: got %s, want %s", profile, c[0], c[1])
			}
		}
	}
}

func TestADefinitionFromAnEarlierReleaseOpens(t *testing.T) {
	profile := stubs.Dialect().Complete(must(pi.Profile("desktop")))
	delete(profile.Policies, stubs.AbsentGuardAllows.Policy)
	if !open(t, pi.Options{Profile: profile}).Profile().Has(stubs.AbsentGuardAllows) {
		t.Error("the policy that it lacks did not get its default")
	}
}
