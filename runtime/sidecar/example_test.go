package sidecar_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pikit-dev/pikit/runtime/pi"
	"github.com/pikit-dev/pikit/runtime/sidecar"
)

func ExampleOpen() {
	ctx := context.Background()
	client, err := sidecar.Open(ctx, sidecar.ClientOptions{Command: ownSidecar}) // or nil, for "pikit serve"
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close(ctx)
	session, _ := client.NewSession(pi.SessionOptions{Paths: []string{"../../docs/examples/tidy.ts"}})
	_ = session.Start(ctx)

	result, err := session.ExecuteTool(ctx,
		pi.ToolCall{Name: "count_words", Input: map[string]any{"text": "one two three"}})
	fmt.Println(pi.Text(result.Content), err)
	// Output: 3 words <nil>
}
