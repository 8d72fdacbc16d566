package pi_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi"
)

// shortStall is far above what the healthy extension needs, also on a loaded machine.
const shortStall = 2 * time.Second

func wantSetAside(t *testing.T, session *pi.Session, path, cause string) api.Diagnostic {
	t.Helper()
	catalog := session.Catalog()
	for _, report := range catalog.Reports {
		if (report.State == "error") != (report.ExtensionID == path) {
			t.Errorf("%s is %s", report.ExtensionID, report.State)
		}
	}
	i := slices.IndexFunc(catalog.Diagnostics, func(d api.Diagnostic) bool {
		return d.ExtensionID == path && strings.Contains(d.Message, path) && strings.Contains(d.Message, cause)
	})
	if i < 0 || len(catalog.Diagnostics) != 1 {
		t.Fatalf("want one diagnostic that names %s and %q, got %+v", path, cause, catalog.Diagnostics)
	}
	return catalog.Diagnostics[i]
}

func TestAFaultSetsOneExtensionAside(t *testing.T) {
	panics := api.Native(func([]api.Value) (api.Value, error) { panic("a broken binding") })
	for kind, cause := range map[string]string{
		"loop": "without yielding", "promiseLoop": "without yielding", "timerLoop": "without yielding",
		"recursion": "call stack", "caughtRecursion": "call stack", "binding": "a broken binding",
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			engine := open(t, pi.Options{Profile: desktopWith(nil), StallLimit: shortStall})
			paths := extensions("faulty.ts", "healthy.ts")
			asked := make(chan struct{})
			bystander := start(t, engine, pi.SessionOptions{Paths: paths[1:],
				Host: wire.Host{UI: func(ctx context.Context, p wire.UIParams) (wire.UIResponse, error) {
					if p.Request.Kind == "input" {
						close(asked)
						<-ctx.Done()
					}
					return wire.UIResponse{}, nil
				}}})
			pending := make(chan string)
			go func() { pending <- say(t, bystander, "ask") }()
			<-asked

			session := start(t, engine, pi.SessionOptions{Paths: paths})
			outcome, err := session.Emit(t.Context(), "tool_call",
				api.ObjectOf("toolName", kind, "input", api.ObjectOf("native", panics)))
			verdict, _ := outcome.Result.(*api.Object)
			if err != nil || verdict.Text("reason") != "the healthy gate ran" {
				t.Errorf("the gate after the fault gave %v, %v", outcome.Result, err)
			}
			wantSetAside(t, session, paths[0], cause)
			if got := <-pending; !strings.Contains(got, paths[0]) {
				t.Errorf("another session's pending call ended with %q", got)
			}
			for _, s := range []*pi.Session{session, bystander} {
				if got := say(t, s, "ping"); got != "reload" {
					t.Errorf("afterwards the healthy extension says %q", got)
				}
			}
		})
	}
}

func TestAFaultWhileStarting(t *testing.T) {
	for _, name := range []string{"faulty-import.ts", "faulty-factory.ts", "faulty.ts"} {
		t.Run(name, func(t *testing.T) {
			paths := extensions("healthy.ts", name)
			session := start(t, open(t, pi.Options{Profile: desktopWith(nil)}),
				pi.SessionOptions{Paths: paths, State: wire.State{SystemPrompt: new("recursion")}})
			if d := wantSetAside(t, session, paths[1], "call stack"); !strings.Contains(d.Stack, name+":") {
				t.Errorf("the stack does not show the source: %q", d.Stack)
			}
			if got := say(t, session, "ping"); got != "startup recursion" {
				t.Errorf("the healthy extension says %q", got)
			}
		})
	}
}

func TestALoopEndsSoonAfterItsBudget(t *testing.T) {
	t.Parallel()
	paths := extensions("faulty.ts", "healthy.ts")
	session := start(t, open(t, pi.Options{
		Profile: desktopWith(map[string]int{"handler": 500}), StallLimit: time.Hour,
	}), pi.SessionOptions{Paths: paths})
	outcome, err := session.Emit(t.Context(), "tool_call", api.ObjectOf("toolName", "loop"))
	if err != nil || outcome.Result == nil {
		t.Errorf("the gate that waited behind the loop gave %v, %v", outcome.Result, err)
	}
	wantSetAside(t, session, paths[0], "after it was stopped")
}

func TestACatastrophicPatternThrows(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes the 10 s that a match may")
	}
	t.Parallel()
	session := start(t, open(t, pi.Options{}), pi.SessionOptions{Paths: extensions("faulty.ts", "healthy.ts")})
	if got := say(t, session, "fault", "kind", "backtracking"); !strings.Contains(got, "timeout") {
		t.Errorf("the tool's result is %q", got)
	}
	if got := say(t, session, "ping"); got != "startup" {
		t.Errorf("afterwards the healthy extension says %q", got)
	}
}

func TestReloadBringsAnExtensionBack(t *testing.T) {
	paths := extensions("faulty.ts")
	session := start(t, open(t, pi.Options{}), pi.SessionOptions{Paths: paths})
	if got := say(t, session, "fault", "kind", "recursion"); !strings.Contains(got, paths[0]) {
		t.Errorf("the tool's result is %q", got)
	}
	wantSetAside(t, session, paths[0], "call stack")
	if err := session.Reload(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	if catalog := session.Catalog(); len(catalog.Tools) != 1 || len(catalog.Diagnostics) != 0 {
		t.Errorf("after the reload: %+v", catalog)
	}
}

func TestUnfitValuesAreRefusedAtTheBoundary(t *testing.T) {
	session := start(t, open(t, pi.Options{}), pi.SessionOptions{Paths: extensions("values.ts")})
	for kind, want := range map[string]string{
		"cyclic": "cyclic or nested", "deep": "cyclic or nested", "exponential": "parts", "sparse": "parts",
		"unreadable": "cannot be read", "none": "accepted",
	} {
		if got := say(t, session, "value", "kind", kind); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q in it", kind, got, want)
		}
	}
	cycle := map[string]any{}
	cycle["self"] = cycle
	_, err := session.ExecuteTool(t.Context(), pi.ToolCall{Name: "value", Input: cycle})
	if api.CodeOf(err) != api.InvalidArgument {
		t.Errorf("cyclic input gave %v", err)
	}
}
