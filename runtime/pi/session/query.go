package session

import (
	"cmp"
	"context"
	"strings"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/runtime/model"
	"github.com/pikit-dev/pikit/runtime/pi"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/message"
)

// query is one request to a model, the host's or an agent's.
type query struct {
	target target
	// conversation is pi-ai's context.
	conversation *api.Object
	maxTokens    int
	// hooks fires the provider events around it.
	hooks bool
	// onEvent, if set, gets pi-ai's events of the answer.
	onEvent func(*api.Object)

	headers *api.Object
	effort  string
}

// query returns the assistant's message. Beside an error that is what had arrived, or nil.
func (c *conversation) query(ctx context.Context, q query) (reply *api.Object, err error) {
	if q.hooks {
		if q.headers, err = c.ask(ctx, contract.EventBeforeProviderHeaders,
			api.ObjectOf("headers", &api.Object{})); err != nil {
			return nil, err
		}
		c.locked(func() { q.effort = strings.TrimPrefix(c.thinking, "off") })
	}
	if q.target.client == nil {
		return c.queryAgent(ctx, q)
	}
	return c.queryClient(ctx, q)
}

func (c *conversation) editPayload(ctx context.Context, payload api.Value) (api.Value, error) {
	outcome, err := c.emit(ctx, contract.EventBeforeProviderRequest, api.NewObject(1).Set("payload", payload))
	if outcome.Result != nil {
		payload = outcome.Result
	}
	return payload, err
}

func (c *conversation) responded(ctx context.Context, t target, response *api.Object) {
	c.notify(ctx, contract.EventAfterProviderResponse, response.Clone().Set("response", response).Set("model", t.facts))
}

func (c *conversation) queryClient(ctx context.Context, q query) (*api.Object, error) {
	request := message.Request(q.conversation)
	request.MaxTokens, request.Effort, request.Headers = q.maxTokens, q.effort, map[string]string{}
	for name, value := range q.headers.All() {
		if text, isText := value.(string); isText || !api.Truthy(value) {
			request.Headers[name] = text
		} else if encoded, err := api.MarshalJSON(value); err == nil {
			request.Headers[name] = string(encoded)
		}
	}
	if facts := q.target.facts; q.hooks {
		request.EditPayload = func(payload *api.Object) (api.Value, error) { return c.editPayload(ctx, payload) }
		request.OnResponse = func(status int, headers map[string]string) {
			c.responded(ctx, q.target, api.ObjectOf("status", status, "headers", headers))
		}
		request.OnChunk = func(chunk []byte) {
			data, _ := api.ParseJSON(chunk) // the client has parsed it already
			c.notify(ctx, contract.EventProviderStreamEvent, api.ObjectOf("provider", facts.Text("provider"),
				"api", facts.Text("api"), "model", facts.Text("id"), "data", data))
		}
	}
	if q.onEvent != nil {
		request.OnDelta = (&deltas{query: q}).add
	}
	reply, err := q.target.client.Complete(ctx, request)
	whole := message.Assistant(q.target.facts, reply)
	return whole, cmp.Or(err, failureOf(whole))
}

// deltas turns a client's pieces of text into pi-ai's events.
type deltas struct {
	query
	text, thinking strings.Builder
}

func (d *deltas) add(delta model.Delta) {
	if d.text.Len()+d.thinking.Len() == 0 {
		d.onEvent(api.ObjectOf("type", "start", "partial", d.target.emptyReply()))
	}
	d.text.WriteString(delta.Text)
	d.thinking.WriteString(delta.Thinking)
	partial := message.Assistant(d.target.facts, model.Reply{Text: d.text.String(), Thinking: d.thinking.String()})
	kind, index := "thinking_delta", 0
	if delta.Text != "" {
		kind, index = "text_delta", len(partial.List("content"))-1
	}
	d.onEvent(api.ObjectOf("type", kind, "contentIndex", index, "delta", delta.Text+delta.Thinking, "partial", partial))
}

// queryAgent offers the provider events through the options by which pi-ai's providers fire them.
func (c *conversation) queryAgent(ctx context.Context, q query) (*api.Object, error) {
	options := api.ObjectOf("sessionId", c.runner.ID())
	if q.effort != "" {
		options.Set("reasoning", q.effort)
	}
	if q.maxTokens > 0 {
		options.Set("maxTokens", float64(q.maxTokens))
	}
	if q.hooks {
		options.Set("headers", q.headers.Clone())
		options.Set("onPayload", callback(func(payload api.Value) (api.Value, error) {
			return c.editPayload(ctx, payload)
		}))
		options.Set("onResponse", callback(func(response api.Value) (api.Value, error) {
			described, _ := response.(*api.Object)
			c.responded(ctx, q.target, described.Clone())
			return nil, nil
		}))
	}
	facts := q.target.facts
	reply, err := c.runner.StreamAgent(ctx, pi.AgentRequest{
		ProviderID: facts.Text("provider"), ModelID: facts.Text("id"), Context: q.conversation, Options: options,
		OnEvent: q.onEvent,
	})
	if err != nil {
		return nil, err
	}
	whole := q.target.emptyReply() // for the fields that an agent leaves out
	for field, value := range reply.All() {
		if value != nil && field != "role" {
			whole.Set(field, value)
		}
	}
	if text, isText := whole.Get("content").(string); isText {
		whole.Set("content", message.TextBlocks(text))
	}
	return whole, failureOf(whole)
}

// callback makes an async JavaScript function that hands a copy of its first argument to use.
func callback(use func(api.Value) (api.Value, error)) api.Native {
	return func(args []api.Value) (api.Value, error) {
		argument, err := api.Detach(append(args, nil)[0])
		return api.Task[api.Value](func(context.Context) (api.Value, error) { return use(argument) }), err
	}
}
