package pi

import (
	"cmp"
	"context"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pi"
	"github.com/pikit-dev/pikit/runtime/pi/internal/link"
)

// This file is the members that go straight to the agent loop, when that is the host.

type (
	loopAPI         struct{ piMembers }
	loopContext     struct{ contextMembers }
	loopToolContext struct{ toolMembers }
)

func (m loopAPI) SendUserMessage(content api.Value, options stubs.UserMessageOptions) error {
	text, images, err := m.userParts(content)
	if err == nil {
		m.noteSent(m.session.loop.SendUserMessage(text, images, options, m.failing("sendUserMessage")))
	}
	return err
}

func (m loopAPI) SendMessage(message contract.CustomMessage, options stubs.MessageOptions) error {
	m.noteSent(m.session.loop.SendMessage(message, options, m.failing("sendMessage")))
	return nil
}

func (m loopAPI) failing(member string) func(error) { return func(err error) { m.fail(member, err) } }

func (m loopAPI) noteSent(wait link.Wait) {
	if m.invocation != nil {
		m.invocation.sent = wait
	}
}

// awaited makes a member that sends a message resolve once the agent has answered that.
func (inv *invocation) awaited(send api.Native) api.Native {
	return func(args []api.Value) (api.Value, error) {
		inv.sent = nil
		if _, err := send(args); err != nil || inv.sent == nil {
			return nil, err
		}
		return taskOf(inv.sent), nil
	}
}

func taskOf(wait link.Wait) api.Task[api.Value] {
	return func(ctx context.Context) (api.Value, error) { return nil, wait(ctx) }
}

func (m loopAPI) SetSessionName(name string) error { return m.session.loop.Rename(name) }

func (m loopAPI) SetThinkingLevel(level string) error { return m.session.loop.SetThinkingLevel(level) }

func (m loopAPI) SetModel(requested *api.Object) (api.Task[bool], error) {
	if idle, _ := m.Context().IsIdle(); !idle && m.session.profile.Has(stubs.ModelChangesIdle) {
		return api.Done(false), nil
	}
	announced, err := m.session.loop.SetModel(requested.Text("provider"), requested.Text("id"))
	if api.CodeOf(err) == api.NotFound {
		return api.Done(false), nil
	}
	return func(life context.Context) (bool, error) { return true, announced(life) }, err
}

func (m loopAPI) GetCommands() ([]stubs.CommandInfo, error) {
	if m.session.profile.Has(stubs.ListingsBrief) {
		return m.piMembers.GetCommands()
	}
	return m.session.loop.Commands(), nil
}

func (m loopContext) GetSystemPrompt() (string, error) {
	if chained := m.invocation.systemPrompt; chained != nil {
		return *chained, nil
	}
	return m.session.loop.SystemPrompt(), nil
}

func (m loopContext) GetContextUsage() (*stubs.ContextUsage, error) {
	return m.session.loop.ContextUsage(), nil
}

func (m loopContext) Signal() (api.Value, error) {
	if !m.session.profile.Has(stubs.LateCallsSession) {
		return m.contextMembers.Signal()
	}
	if stop := m.session.loop.Signal(); stop != nil {
		return m.invocation.follow(stop).Signal(), nil
	}
	return nil, nil
}

func (m loopContext) Abort() error {
	err := m.contextMembers.Abort()
	for _, scope := range m.session.turnScopes() {
		scope.Signal() // reading a signal whose turn has been stopped aborts it now, before the caller goes on
	}
	return err
}

func (m loopContext) Compact(options stubs.CompactOptions) error {
	ended := m.compactionEnd(options)
	m.session.loop.Compact(m.instructions(options), func(result stubs.CompactionResult, err error) {
		ended(api.MustEncode(result).(*api.Object), err)
	})
	return nil
}

func (m loopToolContext) ExecuteTool(
	name string, input api.Value, options stubs.NestedCallOptions,
) (api.Task[stubs.ToolOutcome], error) {
	inv, js := m.invocation, m.generation.js
	stop, release := cmp.Or(link.SignalOf(inv.operation.ctx), inv.scope.Context()), func() {}
	if options.Signal != nil {
		stop, release = engine.WithSignal(stop, js, options.Signal)
	}
	call := link.NestedCall{ParentID: inv.toolRun.ID, ID: inv.nextCallID(), Name: name, Input: input, Signal: stop}
	if resume := js.Resumer(); options.OnUpdate != nil {
		call.OnUpdate = func(partial *api.Object) {
			resume(func() { js.Call(js.ToJS(options.OnUpdate), js.ToJS(partial)) })
		}
	}
	finish := m.session.loop.BeginCall(call)
	return func(context.Context) (stubs.ToolOutcome, error) {
		defer release()
		return finish(inv.scope.Context()), nil
	}, nil
}
