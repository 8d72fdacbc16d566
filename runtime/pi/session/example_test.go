package session_test

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/pikit-dev/pikit/runtime/model"
	"github.com/pikit-dev/pikit/runtime/pi"
	"github.com/pikit-dev/pikit/runtime/pi/session"
)

func Example() {
	ctx := context.Background()
	engine, err := pi.Open(pi.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		panic(err)
	}
	defer engine.Close(ctx)

	script := model.NewScript(
		model.Step{ToolCalls: []model.ToolCall{{Name: "work"}}},
		model.Step{Text: "The tool said: {{last}}"},
	)
	s, err := session.Open(ctx, engine, session.Options{
		Paths:  []string{"testdata/trace.ts"},
		Models: []session.Model{{Provider: "demo", ID: "script", Client: script}},
	})
	if err != nil {
		panic(err)
	}
	defer s.Close(ctx)

	result, err := s.Prompt(ctx, "Get to work")
	fmt.Println(result.Text, err)
	// Output: The tool said: done <nil>
}
