package sidecar

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi"
)

// This file is the calls that run an extension's code, and the host's side of them.

const (
	// cancelPatience is how long a cancelled call waits to hear that it has ended in the sidecar.
	cancelPatience = 2 * time.Second
	cancelInterval = 50 * time.Millisecond
)

// work sends one request, never twice, and cancels it in the sidecar if ctx ends.
func work[T any](
	ctx context.Context, s *RemoteSession, send func(ctx context.Context, p *process, callID string) (T, error),
) (none T, err error) {
	p, err := s.ready(ctx, false)
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return none, err
	}
	if err := s.pushHasUI(ctx); err != nil {
		return none, err
	}
	callID := rand.Text()
	waiting, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() {
		defer time.AfterFunc(cancelPatience, stop).Stop()
		// It is repeated because it can overtake its request.
		for p.Cancel(waiting, wire.CancelParams{SessionID: s.id, CallID: callID}) == nil {
			select {
			case <-waiting.Done():
				return
			case <-time.After(cancelInterval):
			}
		}
	})()
	result, err := send(waiting, p, callID)
	if err != nil {
		return none, cmp.Or(context.Cause(ctx), err)
	}
	return result, nil
}

// pushHasUI asks the host's CanAnswer before each call, since the sidecar cannot.
func (s *RemoteSession) pushHasUI(ctx context.Context) error {
	if s.canAnswer == nil {
		return nil
	}
	now := s.canAnswer()
	s.mu.Lock()
	changed := *s.state.HasUI != now
	s.mu.Unlock()
	if !changed {
		return nil
	}
	return s.Update(ctx, wire.State{HasUI: &now})
}

// Events returns typed methods that fire each event in this session.
func (s *RemoteSession) Events() contract.Events { return contract.Events{To: s} }

// Emit runs an event's handlers and folds their results.
func (s *RemoteSession) Emit(ctx context.Context, event string, payload *api.Object) (api.Outcome, error) {
	return work(ctx, s, func(ctx context.Context, p *process, id string) (api.Outcome, error) {
		return p.Emit(ctx, wire.EmitParams{SessionID: s.id, Event: event, Payload: payload, CallID: id})
	})
}

// ExecuteTool validates the input and runs an extension's tool.
func (s *RemoteSession) ExecuteTool(ctx context.Context, call pi.ToolCall) (result contract.ToolResult, err error) {
	returned, err := work(ctx, s, func(ctx context.Context, p *process, id string) (*api.Object, error) {
		return p.ExecuteTool(ctx, wire.ExecuteToolParams{
			SessionID: s.id, Name: call.Name, ToolCallID: call.ID, Input: call.Input, CallID: id,
		})
	})
	if err == nil {
		err = api.Decode(returned, &result)
	}
	return result, err
}

// RunCommand runs an extension's command to its end.
func (s *RemoteSession) RunCommand(ctx context.Context, name, args string) (wire.CommandEnd, error) {
	return work(ctx, s, func(ctx context.Context, p *process, id string) (wire.CommandEnd, error) {
		return p.RunCommand(ctx, wire.RunCommandParams{SessionID: s.id, Name: name, Args: args, CallID: id})
	})
}

// CompleteCommand asks a command for completions of the argument typed so far.
func (s *RemoteSession) CompleteCommand(ctx context.Context, name, prefix string) (wire.Suggestions, error) {
	return work(ctx, s, func(ctx context.Context, p *process, id string) (wire.Suggestions, error) {
		return p.CompleteCommand(ctx,
			wire.CompleteCommandParams{SessionID: s.id, Name: name, Prefix: prefix, CallID: id})
	})
}

// StreamAgent runs an agent and returns the assistant's message.
func (s *RemoteSession) StreamAgent(ctx context.Context, request pi.AgentRequest) (*api.Object, error) {
	return work(ctx, s, func(ctx context.Context, p *process, id string) (*api.Object, error) {
		if request.OnEvent != nil {
			s.listeners.Store(id, request.OnEvent)
			defer s.listeners.Delete(id)
		}
		return p.StreamAgent(ctx, wire.StreamAgentParams{
			SessionID: s.id, ProviderID: request.ProviderID, ModelID: request.ModelID, Context: request.Context.Clone(),
			Options: request.Options, CallID: id,
		})
	})
}

// Suggest asks the extensions' autocomplete providers about a place in the editor.
func (s *RemoteSession) Suggest(
	ctx context.Context, lines []string, cursorLine, cursorCol int,
) (wire.Suggestions, error) {
	return work(ctx, s, func(ctx context.Context, p *process, id string) (wire.Suggestions, error) {
		return p.Suggest(ctx,
			wire.SuggestParams{SessionID: s.id, Lines: lines, CursorLine: cursorLine, CursorCol: cursorCol, CallID: id})
	})
}

// RunShortcut runs the handler of a key combination.
func (s *RemoteSession) RunShortcut(ctx context.Context, keys string) (wire.CommandEnd, error) {
	return work(ctx, s, func(ctx context.Context, p *process, id string) (wire.CommandEnd, error) {
		return p.RunShortcut(ctx, wire.RunShortcutParams{SessionID: s.id, Shortcut: keys, CallID: id})
	})
}

// TransformMarkdown passes text through the transformers that take the messageType in details.
func (s *RemoteSession) TransformMarkdown(ctx context.Context, markdown string, details *api.Object) (string, error) {
	transformed, err := work(ctx, s, func(ctx context.Context, p *process, id string) (wire.Markdown, error) {
		return p.TransformMarkdown(ctx,
			wire.TransformMarkdownParams{SessionID: s.id, Markdown: markdown, Context: details.Clone(), CallID: id})
	})
	return transformed.Markdown, err
}

// intercept makes the host meet what it would in process, and remembers what extensions change of the state.
func (s *RemoteSession) intercept(given wire.Host) wire.Host {
	own := wire.RemoteHost(given.Serve)
	host := own
	host.AgentEvent = func(_ context.Context, p wire.AgentEventParams) error {
		if listener, ok := s.listeners.Load(p.CallID); ok {
			listener.(func(*api.Object))(p.Event)
		}
		return nil
	}
	host.UI = func(ctx context.Context, p wire.UIParams) (wire.UIResponse, error) {
		switch {
		case p.Request.Kind == "cancel":
			if withdraw, shown := s.dialogs.Load(p.Request.RequestID); shown {
				withdraw.(context.CancelFunc)()
			}
		case p.Request.Kind == "setEditorText":
			s.remember(wire.State{EditorText: p.Request.Text})
		case p.RequestID != "":
			var withdraw context.CancelFunc
			ctx, withdraw = context.WithCancel(ctx)
			defer withdraw()
			s.dialogs.Store(p.RequestID, withdraw)
			defer s.dialogs.Delete(p.RequestID)
		}
		return own.UI(ctx, p)
	}
	host.PublishTools = func(ctx context.Context, p wire.PublishToolsParams) error {
		// A crash must not give back the tools that an extension took away.
		s.remember(wire.State{ChosenTools: p.Chosen})
		return own.PublishTools(ctx, p)
	}
	host.PublishDiagnostics = func(ctx context.Context, p wire.PublishDiagnosticsParams) error {
		s.client.recall(p.Reports, false)
		return own.PublishDiagnostics(ctx, p)
	}
	host.RenameSession = func(ctx context.Context, p wire.RenameSessionParams) error {
		s.remember(wire.State{Name: &p.Title})
		return own.RenameSession(ctx, p)
	}
	host.AppendEntry = func(ctx context.Context, p wire.AppendEntryParams) error {
		s.remember(wire.State{NewEntries: []*api.Object{p.Entry}})
		return own.AppendEntry(ctx, p)
	}
	host.ConfigureModel = func(ctx context.Context, p wire.ConfigureModelParams) (wire.Acceptance, error) {
		accepted, err := own.ConfigureModel(ctx, p)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.state.ThinkingLevel = p.ThinkingLevel
		model := s.state.Model
		if accepted.OK && (model.Text("provider") != p.ProviderID || model.Text("id") != p.ModelID) {
			s.state.Model = api.ObjectOf("provider", p.ProviderID, "id", p.ModelID)
		}
		return accepted, err
	}
	return host
}
