package session

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/message"
)

// reply asks the model for the next message, and records it even if that fails.
func (r *run) reply() (reply *api.Object, entryID string, err error) {
	var mu sync.Mutex // after a stop, an agent's last event may still be on its way
	var started, ended bool
	start := func(m *api.Object) {
		if !started {
			started = true
			r.notify(r.ctx, contract.EventMessageStart, api.ObjectOf("message", m))
		}
	}
	var partial *api.Object
	q := query{hooks: true, onEvent: func(event *api.Object) {
		mu.Lock()
		defer mu.Unlock()
		if ended || event.Object("partial") == nil {
			return
		}
		partial = event.Object("partial")
		start(partial)
		if event.Text("type") != "start" {
			r.notify(r.ctx, contract.EventMessageUpdate,
				api.ObjectOf("message", partial, "assistantMessageEvent", event))
		}
	}}
	if q.conversation, err = r.chooseContext(); err == nil {
		q.target, err = r.boundTarget()
	}
	if err == nil {
		reply, err = r.query(r.ctx, q)
	}
	mu.Lock()
	defer mu.Unlock()
	ended = true
	if err != nil && !message.Failed(reply) {
		reply = failedReply(r.ctx, q.target, cmp.Or(reply, partial), err)
	}
	start(reply)
	reply, entryID = r.conclude(reply)
	return reply, entryID, err
}

// chooseContext returns what the model is sent, as pi-ai's context, after extensions have had their say.
func (r *run) chooseContext() (*api.Object, error) {
	messages := api.MustEncode(r.messages())
	var system *api.Object
	r.locked(func() { system = api.ObjectOf("role", message.RoleSystem, "content", r.systemPrompt) })
	change, err := r.ask(r.ctx, contract.EventContext, api.NewObject(1).Set("messages", messages))
	if err != nil {
		return nil, err
	} else if replaced := change.List("messages"); replaced != nil {
		messages = replaced
	}
	all := slices.Concat([]api.Value{system}, messages.([]api.Value))
	if change, err = r.ask(r.ctx, contract.EventContextWithSystem, api.NewObject(1).Set("messages", all)); err != nil {
		return nil, err
	} else if replaced := change.List("messages"); replaced != nil {
		all = replaced
	}
	var prompts []string
	for _, m := range message.Objects(all) {
		if m.Text("role") == message.RoleSystem {
			prompts = append(prompts, message.Text(m))
		}
	}
	var tools []*api.Object
	for _, t := range r.tools() {
		tools = append(tools, api.ObjectOf("name", t.Name, "description", t.Description, "parameters", t.Parameters))
	}
	return api.ObjectOf("systemPrompt", strings.Join(prompts, "\n\n"),
		"messages", message.ForModel(message.Objects(all)), "tools", tools), nil
}

// failedReply keeps the text of partial, which may be nil.
func failedReply(ctx context.Context, t target, partial *api.Object, err error) *api.Object {
	reason := message.StopError
	if ctx.Err() != nil {
		reason = message.StopAborted
	}
	reply := t.emptyReply().Set("stopReason", reason).Set("errorMessage", err.Error())
	if text := message.Text(partial); text != "" {
		reply.Set("content", message.TextBlocks(text))
	}
	return reply
}
