package pikobot

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pikobot"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pikobot"
	"github.com/pikit-dev/pikit/runtime/model"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/units"
)

// phases is how many kinds of background tick take turns.
const phases = 3

// Work does what a daemon does unasked, until ctx ends or the instance is
// closed: it fires the background hook and, given a model, answers queued messages.
func (in *Instance) Work(ctx context.Context) {
	ctx, cancel := both(ctx, in.ctx)
	defer cancel()
	var workers sync.WaitGroup
	defer workers.Wait()
	if in.options.Model != nil {
		// A message's channel hears of a failure through the settled event.
		answer := func(runID string) { _, _ = in.converse(ctx, runID) }
		workers.Go(func() { in.inbox.Serve(ctx, in.config.Limits.ActiveRuns, answer) })
	}
	for phase := 0; ; phase = (phase + 1) % phases {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Duration(in.config.Limits.BackgroundIntervalMs) * time.Millisecond):
		}
		// A tick counts as work, so one that nobody wants must not get in the owner's way.
		if len(newDispatch(ctx, contract.EventBackground, nil, in.modules.active()).handlers) > 0 {
			tick := &contract.BackgroundEvent{Phase: phase, ModelWorkAllowed: in.inbox.Running() == 0}
			_ = contract.Events{To: in}.Background(ctx, tick) // a failure is a diagnostic of its module
		}
	}
}

// converse lets the model answer a queued message.
func (in *Instance) converse(ctx context.Context, runID string) (string, error) {
	r, err := in.Begin(ctx, RunOptions{ID: runID, queued: true})
	if err != nil {
		return "", err
	}
	reply, err := r.converse()
	return in.vault.Text(reply), cmp.Or(err, r.End(reply, err))
}

func (r *Run) converse() (string, error) {
	var turns []model.Message
	for turn := 1; ; turn++ {
		request, err := r.Next(r.ctx)
		if err != nil {
			return "", err
		}
		request.Messages = slices.Concat(request.Messages, turns)
		request.OnDelta = func(d model.Delta) {
			if d.Text != "" {
				r.in.publish(&r.envelope, eventDelta, api.ObjectOf("text", d.Text))
			}
		}
		reply, err := r.in.options.Model.Complete(r.ctx, request)
		err = cmp.Or(err, reply.StopReason.Err())
		if err != nil || len(reply.ToolCalls) == 0 {
			return reply.Text, cmp.Or(context.Cause(r.ctx), err)
		}
		turns = append(turns, reply.Message())
		for i, call := range reply.ToolCalls {
			// Some servers give every call the same id, so the journal has ids of its own.
			answer := r.answer(fmt.Sprintf("%d.%d", turn, i+1), call)
			answer.ToolCallID = call.ID
			turns = append(turns, answer)
		}
	}
}

func (r *Run) answer(callID string, call model.ToolCall) model.Message {
	if call.Malformed != "" {
		return model.Message{Role: model.ToolResult, Text: "Error: the arguments are not a JSON object"}
	}
	result, err := r.Call(r.ctx, callID, call.Name, call.Arguments)
	if err != nil {
		return model.Message{
			Role: model.ToolResult, Text: "Error: " + units.Head(err.Error(), maxPreview) + "\n" + r.notice(),
		}
	}
	return messageOf(model.ToolResult, result)
}

// ChatSend sends the owner's own message, and waits for the answer.
func (in operations) ChatSend(ctx context.Context, args *api.Object) (any, error) {
	if in.options.Model == nil {
		return nil, errNoModel
	}
	input := stubs.Input{RequestID: rand.Text(), ConversationID: args.Text("conversationId"), Text: args.Text("text")}
	run, err := in.accept(input, RunOptions{Mode: args.Text("mode")}, nil, true)
	if err != nil {
		return nil, err
	}
	reply, err := in.converse(ctx, run.ID)
	return api.ObjectOf("runId", run.ID, "sourceId", optional(run.SourceID), "text", reply), err
}

// optional makes empty text undefined, which leaves it out of JSON.
func optional(text string) api.Value {
	if text == "" {
		return nil
	}
	return text
}
