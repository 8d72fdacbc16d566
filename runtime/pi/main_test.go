package pi_test

import (
	"context"
	"log/slog"
	"path/filepath"
	"testing"

	"go.uber.org/goleak"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/pi"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	// regexp2 keeps one clock for the process, which stops by itself.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t testing.TB, options pi.Options) *pi.Engine {
	engine := must(pi.Open(options))
	t.Cleanup(func() { _ = engine.Close(context.Background()) })
	return engine
}

func start(t testing.TB, engine *pi.Engine, options pi.SessionOptions) *pi.Session {
	t.Helper()
	session := must(engine.NewSession(options))
	if err := session.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	return session
}

// extensions returns the ids of files in testdata.
func extensions(names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, must(filepath.EvalSymlinks(must(filepath.Abs(filepath.Join("testdata", name))))))
	}
	return paths
}

// say runs a tool and returns its text.
func say(t testing.TB, session pi.Runner, tool string, input ...any) string {
	t.Helper()
	result, err := session.ExecuteTool(t.Context(), pi.ToolCall{Name: tool, Input: api.ObjectOf(input...)})
	if err != nil {
		t.Fatalf("%s: %v", tool, err)
	}
	return pi.Text(result.Content)
}

func desktopWith(budgets map[string]int) *api.Profile {
	return must(pi.Profile("desktop")).WithBudgets(budgets)
}
