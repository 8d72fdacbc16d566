package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/runtime/model"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/message"
)

// run is the agent's work from one idle moment to the next. It has a goroutine
// of its own, since extensions start work as well as people.
type run struct {
	*conversation
	ctx    context.Context
	cancel context.CancelCauseFunc
	done   chan struct{}

	turns int
	// added holds the messages since agent_start.
	added []*api.Object
	// failure is the first error of the model.
	failure error
	// cutOff is set while the latest reply is one that reached the limit of tokens.
	cutOff error
}

func (r *run) drive() {
	for r.work() {
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	err := cmp.Or(context.Cause(r.ctx), r.failure, r.cutOff)
	for result := range r.results {
		result.err = cmp.Or(result.err, err)
	}
	if r.ctx.Err() != nil {
		r.refuseCompactions(err)
	}
	r.cancel(errStopped)
	r.run = nil
	r.wake()
	close(r.done)
}

// work empties the queue and settles. It reports whether handlers have queued more by then.
func (r *run) work() (more bool) {
	r.locked(func() { r.busy = true })
	r.push()
	prompted := false
	for r.ctx.Err() == nil {
		r.compactIfAsked()
		var prompt []queued
		r.locked(func() { prompt = r.takePrompt() })
		if prompt != nil {
			prompted = r.answer(r.admitted(prompt)) || prompted
			continue
		}
		if prompted && r.boundary(contract.EventAgentBeforeSettle, &api.Object{}) {
			r.loop(nil)
			continue
		}
		r.locked(func() { more = r.hasPrompt() })
		if !more {
			break
		}
	}
	r.locked(func() { r.busy = false })
	r.announceHeld()
	r.push()
	if prompted {
		r.notify(r.ctx, contract.EventAgentSettled, api.ObjectOf("aborted", r.ctx.Err() != nil))
	}
	r.locked(func() { more = r.hasPrompt() && r.ctx.Err() == nil })
	return more
}

// hasPrompt and takePrompt need mu.
func (r *run) hasPrompt() bool { return r.queue.hasMessages() && !r.paused }

func (r *run) takePrompt() []queued {
	if !r.hasPrompt() {
		return nil
	}
	return r.queue.take()
}

// giveUp ends the run for a reason of the session's own.
func (r *run) giveUp(cause error) {
	r.locked(func() { r.paused = true })
	r.cancel(cause)
}

func (r *run) admitted(items []queued) (messages []*api.Object) {
	for _, item := range items {
		if item.source != "" {
			item.message, _ = r.admit(r.ctx, item.message, item.source) // after a stop, the message is kept as it is
		}
		if item.message != nil {
			messages = append(messages, item.message)
		}
	}
	return messages
}

// answer works on one prompt, and reports whether there was one.
func (r *run) answer(prompt []*api.Object) bool {
	if prompt == nil {
		return false
	}
	_ = r.discoverIfDue(r.ctx) // it fails only by a stop, which the next event meets too
	options := r.promptOptions(r.tools())
	base := renderPrompt(options) // each prompt starts from it again
	r.setSystemPrompt(base)
	payload := api.ObjectOf("prompt", message.Text(prompt[0]), "systemPrompt", base, "systemPromptOptions", options)
	if images := message.Blocks(prompt[0], "image"); len(images) > 0 {
		payload.Set("images", api.MustEncode(images))
	}
	outcome, err := r.emit(r.ctx, contract.EventBeforeAgentStart, payload)
	changes, _ := outcome.Result.(*api.Object)
	if err != nil {
		r.giveUp(err)
		for _, m := range prompt { // the person should not have to type it again
			r.record(m)
		}
		return true
	}
	if replaced, ok := changes.Get("systemPrompt").(string); ok {
		r.setSystemPrompt(replaced)
	} else if edited := outcome.Edited.Object("systemPromptOptions"); edited != nil {
		r.setSystemPrompt(renderPrompt(edited))
	}
	r.locked(func() { prompt, r.withNextPrompt = append(prompt, r.withNextPrompt...), nil })
	for _, sent := range message.Objects(changes.List("messages")) {
		prompt = append(prompt, message.Custom(sent))
	}
	r.loop(prompt)
	return true
}

// loop takes turns until the model has nothing more to do.
func (r *run) loop(incoming []*api.Object) {
	r.added = nil
	r.notify(r.ctx, contract.EventAgentStart, nil)
	for index := 0; ; index++ {
		again, failed := r.turn(index, incoming)
		var steering []queued
		if failed || r.ctx.Err() != nil {
			break
		}
		r.locked(func() { steering = r.queue.takeSteering() })
		if steering != nil {
			r.push()
		}
		incoming = r.admitted(steering)
		if !again && incoming == nil {
			break
		}
	}
	r.notify(r.ctx, contract.EventAgentEnd, api.ObjectOf("messages", r.added))
}

// turn is one request to the model, and the tools that it calls.
func (r *run) turn(index int, incoming []*api.Object) (again, failed bool) {
	r.notify(r.ctx, contract.EventTurnStart, api.ObjectOf("turnIndex", index, "timestamp", message.Now()))
	for _, m := range incoming {
		r.announce(m)
	}
	r.turns++
	if r.turns > r.options.MaxTurns {
		r.giveUp(fmt.Errorf("the agent was stopped after %d turns without a pause", r.options.MaxTurns))
	}
	r.compactIfAsked()
	r.compactIfFull()
	reply, replyID, err := r.reply()
	if isOverflow(err) && r.compactFor(reasonOverflow) {
		reply, replyID, err = r.reply()
	}
	var results []*api.Object
	var resultIDs []string
	r.failure = cmp.Or(r.failure, err)
	if err == nil {
		r.cutOff = stopReasonOf(reply).Err()
		for _, call := range message.Blocks(reply, "toolCall") {
			outcome := r.callTool(r.ctx, toolCall{
				id: call.Text("id"), name: call.Text("name"), input: call.Object("arguments").Clone(),
				malformed: call.Text(message.MalformedField), cutOff: r.cutOff,
			})
			result, id := r.announce(resultMessage(call, outcome))
			results = append(results, result)
			resultIDs = append(resultIDs, id)
			again = again || !api.Truthy(outcome.Get("terminate"))
		}
	}
	wanted := r.boundary(contract.EventTurnEnd, api.ObjectOf("turnIndex", index, "message", reply,
		"toolResults", results, "messageEntryId", replyID, "toolResultEntryIds", resultIDs))
	r.announceHeld()
	return again || wanted, err != nil
}

// announceHeld adds the messages that extensions sent during the turn and that ask for no answer.
func (r *run) announceHeld() {
	var held []*api.Object
	r.locked(func() { held, r.afterTurn = r.afterTurn, nil })
	for _, m := range held {
		r.announce(m)
	}
}

// draftTypes are the entries that handlers may add at a boundary.
var draftTypes = []string{"custom", "custom_message", "context_edit", entryCompaction}

// boundary fires an event whose handlers may add entries, and reports whether they ask for another turn.
func (r *run) boundary(event string, payload *api.Object) bool {
	outcome, messages := "completed", r.messages()
	if r.ctx.Err() != nil {
		outcome = message.StopAborted
	} else if len(messages) > 0 && message.Failed(messages[len(messages)-1]) {
		outcome = message.StopError
	}
	sent := message.ForModel(messages)
	canContinue := len(sent) > 0 && sent[len(sent)-1].Text("role") != message.RoleAssistant
	change := r.notify(r.ctx, event, payload.Set("outcome", outcome).
		Set("context", api.ObjectOf("contextMessages", messages, "llmMessages", sent, "canContinue", canContinue)))
	var err error
	drafts := message.Objects(change.List("entries"))
	for _, draft := range drafts {
		if kind := draft.Text("type"); slices.Contains(draftTypes, kind) && err == nil {
			r.locked(func() { _, err = r.append(kind, draft) })
		}
	}
	if err != nil {
		r.giveUp(err)
	} else if drafts != nil {
		r.push()
	}
	return api.Truthy(change.Get("continue")) && outcome == "completed"
}

// announce adds a whole message, between its two events.
func (r *run) announce(m *api.Object) (final *api.Object, entryID string) {
	r.notify(r.ctx, contract.EventMessageStart, api.ObjectOf("message", m))
	return r.conclude(m)
}

func (r *run) conclude(m *api.Object) (final *api.Object, entryID string) {
	m = cmp.Or(r.notify(r.ctx, contract.EventMessageEnd, api.ObjectOf("message", m)).Object("message"), m)
	return m, r.record(m)
}

func (r *run) record(m *api.Object) (entryID string) {
	entryID, err := r.save(m)
	if err != nil {
		r.giveUp(err)
	}
	r.added = append(r.added, m)
	r.push()
	return entryID
}

// failureOf returns the error that an assistant's message reports, or nil.
func failureOf(reply *api.Object) error {
	if stopReasonOf(reply) == model.MaxTokens {
		return nil // as in pi, the model hears that its calls were cut off, and can make them again
	}
	if !message.Failed(reply) {
		return stopReasonOf(reply).Err()
	}
	return errors.New(cmp.Or(reply.Text("errorMessage"), "the model ended with "+reply.Text("stopReason")))
}

func stopReasonOf(reply *api.Object) model.StopReason {
	return model.StopReason(reply.Text("stopReason"))
}
