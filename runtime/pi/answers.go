package pi

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/internal/pi/pimodules"
	"github.com/pikit-dev/pikit/runtime/internal/surface"
)

// This file is requests to models: the host's to an extension's agent, and an extension's to any model.

// AgentRequest asks one of an extension's models for an answer.
type AgentRequest struct {
	ProviderID, ModelID string
	// Context holds systemPrompt, messages and tools, in pi-ai's shapes.
	Context *api.Object
	// Options reach the agent with a signal added.
	Options *api.Object
	// Model, if set, is given to the agent in the place of the facts that it registered.
	Model *api.Object
	// OnEvent, if set, gets each event of the answer in order. The agent waits for it.
	OnEvent func(event *api.Object)
}

// StreamAgent runs an agent and returns the assistant's message. An agent that
// fails gives an empty message with the stopReason "error". The error is for an
// unknown model, and for an abort.
func (s *Session) StreamAgent(ctx context.Context, request AgentRequest) (*api.Object, error) {
	op, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer op.end()
	var a *agent
	s.locked(func() { a = op.generation.agentFor(request.ProviderID) })
	if a == nil || cmp.Or(request.Model, a.model(request.ModelID)) == nil || !a.answers() {
		return nil, api.Errorf(api.NotFound, "no extension answers for the model %q of %q", request.ModelID,
			request.ProviderID)
	}
	inv, model := op.invocation(a.extension), cmp.Or(request.Model, a.model(request.ModelID))
	result, err := inv.run(func() (api.Value, error) {
		answer, err := a.begin(model, request.Context.Clone(),
			request.Options.Clone().Set("signal", inv.signal()))
		if err != nil {
			return nil, err
		}
		return op.generation.callSupport("drain", answer, inv.forwarder(request.OnEvent))
	}, nil)
	message, isMessage := result.(*api.Object)
	if op.ctx.Err() != nil {
		return nil, context.Cause(op.ctx)
	} else if err == nil && !isMessage {
		err = fmt.Errorf("the agent answered with %s instead of a message", api.KindOf(result))
	}
	if err != nil {
		a.extension.fail("agent:"+a.ID, err)
		message = failedAnswer(model, "error", err)
		if request.OnEvent != nil {
			request.OnEvent(api.ObjectOf("type", "error", "reason", "error", "error", message))
		}
	}
	return message, nil
}

func (a *agent) answers() bool { return a.stream != nil || a.complete != nil }

// begin returns the agent's answer as a stream. Loop only.
func (a *agent) begin(arguments ...api.Value) (api.Value, error) {
	if a.stream != nil {
		return a.stream.Call(arguments...)
	}
	message, err := a.complete.Call(arguments...)
	if err != nil {
		return nil, err
	}
	return a.extension.generation.callSupport("streamOf", message)
}

// forwarder passes an agent's events on, off the loop. It throws once the
// request is over, which also stops the reading of the stream.
func (inv *invocation) forwarder(onEvent func(*api.Object)) api.Native {
	life := inv.scope.Context()
	return func(args []api.Value) (api.Value, error) {
		var event *api.Object
		if life.Err() != nil {
			return nil, abortError(life)
		} else if onEvent == nil {
			return nil, nil
		} else if err := api.Decode(args[0], &event); err != nil {
			return nil, err
		}
		return api.Task[api.Value](func(context.Context) (api.Value, error) {
			return ask(life, inv.extension.session, func() (api.Value, error) {
				onEvent(event)
				return nil, nil
			})
		}), nil
	}
}

func failedAnswer(model *api.Object, stopReason string, err error) *api.Object {
	free := api.ObjectOf("input", 0, "output", 0, "cacheRead", 0, "cacheWrite", 0)
	return api.ObjectOf(
		"role", "assistant", "content", []api.Value{},
		"api", model.Text("api"), "provider", model.Text("provider"), "model", model.Text("id"),
		"usage", free.Clone().Set("totalTokens", 0.0).Set("cost", free.Set("total", 0.0)),
		"stopReason", stopReason, "errorMessage", err.Error(), "timestamp", time.Now().UnixMilli(),
	)
}

func (m registryMembers) Complete(model, conversation *api.Object, options api.Ref) (api.Task[*api.Object], error) {
	s := m.session
	var settings *api.Object
	var cancellation struct {
		Signal api.Ref `json:"signal"`
	}
	if options != nil {
		if err := api.Decode(options, &cancellation); err != nil {
			return nil, err
		} else if settings, err = plainOptions(options); err != nil {
			return nil, err
		}
	}
	a, _ := read(s, func(*state) *agent { return m.generation.agentFor(model.Text("provider")) })
	life, release := m.bounded(cancellation.Signal, nil)
	return func(context.Context) (*api.Object, error) {
		defer release()
		answer, err := ask(life, s, func() (*api.Object, error) {
			if a != nil && a.answers() && s.loop == nil { // the agent loop adds the provider's key and headers
				return s.StreamAgent(life, AgentRequest{
					ProviderID: a.ProviderID, ModelID: model.Text("id"), Context: conversation, Options: settings,
				})
			}
			return s.host.Complete(life, wire.CompleteParams{
				SessionID: s.id, Model: model.Clone(), Context: conversation.Clone(), Options: settings,
			})
		})
		if life.Err() != nil {
			return failedAnswer(model, "aborted", abortError(life)), nil
		} else if err != nil {
			m.fail("complete", err)
			return failedAnswer(model, "error", err), nil
		}
		return answer, nil
	}, nil
}

// plainOptions copies a request's options, less its signal.
func plainOptions(options api.Ref) (settings *api.Object, err error) {
	if err = api.Decode(options, &settings); settings != nil {
		settings.Delete("signal")
	}
	return settings, err
}

func (m registryMembers) Stream(model, conversation *api.Object, options api.Ref) (api.Value, error) {
	task, err := m.Complete(model, conversation, options)
	answer, err := surface.ReplyLater(task, err, surface.Reply)
	if err != nil {
		return nil, err
	}
	return m.generation.callSupport("streamOf", answer)
}

func (m registryMembers) StreamSimple(model, conversation *api.Object, options api.Ref) (api.Value, error) {
	return m.Stream(model, conversation, options)
}

var _ pimodules.ModelLender = (*invocation)(nil)

// Complete serves the functions of pi-ai, which are the same under every profile.
func (inv *invocation) Complete(model, conversation *api.Object, options api.Ref) (api.Task[*api.Object], error) {
	return registryMembers{caller{inv.extension, inv}}.Complete(model, conversation, options)
}
