package model_test

import (
	"context"
	"fmt"

	"github.com/pikit-dev/pikit/runtime/model"
)

func ExampleScript() {
	var client model.Client = model.NewScript(model.Step{Text: "You said: {{last}}"})
	reply, err := client.Complete(context.Background(), model.Request{
		Messages: []model.Message{{Role: model.User, Text: "hello"}},
	})
	fmt.Println(reply.Text, err)
	// Output: You said: hello <nil>
}
