package pi_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi"
)

const tidy = "../../docs/examples/tidy.ts"

func Example() {
	ctx := context.Background()
	engine, err := pi.Open(pi.Options{})
	if err != nil {
		log.Fatal(err)
	}
	session, err := engine.NewSession(pi.SessionOptions{Paths: []string{tidy}})
	if err == nil {
		err = session.Start(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	result, err := session.ExecuteTool(ctx,
		pi.ToolCall{Name: "count_words", Input: map[string]any{"text": "one two three"}})
	fmt.Println(pi.Text(result.Content), err)
	// Output: 3 words <nil>
}

// Each event has a typed method, which returns the handlers' folded result.
func ExampleSession_Events() {
	ctx := context.Background()
	engine, _ := pi.Open(pi.Options{})
	defer engine.Close(ctx)
	session, _ := engine.NewSession(pi.SessionOptions{Paths: []string{tidy}})
	_ = session.Start(ctx)

	call := &contract.ToolCallEvent{ToolName: "bash", ToolCallID: "1", Input: api.ObjectOf("command", "rm -rf build")}
	if verdict, err := session.Events().ToolCall(ctx, call); err == nil && verdict != nil {
		fmt.Println(*verdict.Block, verdict.Reason)
	}
	// Output: true Recursive deletes are not allowed here
}

// A program supplies only the parts of a host that it has: here, a UI.
func ExampleSessionOptions() {
	ctx := context.Background()
	engine, _ := pi.Open(pi.Options{})
	defer engine.Close(ctx)
	host := wire.Host{UI: func(_ context.Context, p wire.UIParams) (wire.UIResponse, error) {
		fmt.Printf("%s (%s): %s\n", p.ExtensionLabel, p.Request.Kind, p.Request.Message)
		return wire.UIResponse{Value: true}, nil
	}}
	session, _ := engine.NewSession(pi.SessionOptions{Paths: []string{tidy}, Host: host})
	_ = session.Start(ctx)

	_, _ = session.RunCommand(ctx, "rename", "Plans")
	// Output:
	// tidy (confirm): Call this session "Plans"?
	// tidy (notify): Renamed to Plans
}
