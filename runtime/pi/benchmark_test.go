package pi_test

import (
	"strings"
	"testing"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/runtime/pi"
)

// These are for profiling. cmd/pikit-bench compares the same kinds of work with real pi.

var probe = pi.SessionOptions{Paths: []string{"../../cmd/pikit-bench/js/probe.ts"}}

func headless(b *testing.B) *pi.Engine {
	b.ReportAllocs()
	return open(b, pi.Options{Profile: must(pi.Profile("headless"))})
}

func BenchmarkToolCall(b *testing.B) {
	events := start(b, headless(b), pi.SessionOptions{Paths: []string{tidy}}).Events()
	event := &contract.ToolCallEvent{
		ToolName: "bash", ToolCallID: "1", Input: api.ObjectOf("command", "git status --short"),
	}
	for b.Loop() {
		must(events.ToolCall(b.Context(), event))
	}
}

func BenchmarkContext(b *testing.B) {
	events, event := start(b, headless(b), probe).Events(), &contract.ContextEvent{}
	for i := range 500 {
		text := api.ObjectOf("type", "text", "text", strings.Repeat("x", 2000))
		event.Messages = append(event.Messages,
			api.ObjectOf("role", "user", "content", []api.Value{text}, "timestamp", i))
	}
	for b.Loop() {
		must(events.Context(b.Context(), event))
	}
}

func BenchmarkSession(b *testing.B) {
	engine := headless(b)
	for b.Loop() {
		start(b, engine, probe)
	}
}

// BenchmarkFirstLoad is the cost of a new VM. Only its first run also compiles the built-in modules.
func BenchmarkFirstLoad(b *testing.B) {
	for b.Loop() {
		engine := must(pi.Open(pi.Options{}))
		start(b, engine, probe)
		_ = engine.Close(b.Context())
	}
}
