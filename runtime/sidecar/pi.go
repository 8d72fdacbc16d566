package sidecar

import (
	"context"
	"slices"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi"
)

// openPi maps each method to the library call of the same meaning.
func openPi(profile *api.Profile, host wire.Host, options Options) (*backend, error) {
	engine, err := pi.Open(pi.Options{Profile: profile, Output: options.Output, Logger: options.Logger, StallLimit: options.stallLimit})
	if err != nil {
		return nil, err
	}
	for path, reason := range options.aside {
		own := slices.DeleteFunc(slices.Clone(options.history), func(r wire.Report) bool { return r.ExtensionID != path })
		engine.SetAside(path, reason, own...)
	}
	b := piBackend{engine, host, options.canAnswer}
	return &backend{close: engine.Close, Runtime: wire.Runtime{
		OpenSession: b.open, DescribeSession: b.describe, UpdateSession: b.update, AbortSession: b.abort,
		ReloadSession: b.reload, CloseSession: b.close, Emit: b.emit, ExecuteTool: b.executeTool,
		RunCommand: b.runCommand, CancelPrompt: b.cancelPrompt, StreamAgent: b.streamAgent,
		CompleteCommand: b.completeCommand, Suggest: b.suggest, RunShortcut: b.runShortcut, TransformMarkdown: b.transformMarkdown,
	}}, nil
}

type piBackend struct {
	engine    *pi.Engine
	host      wire.Host
	canAnswer func() bool
}

func errNoSession(id string) error { return api.Errorf(api.NotFound, "no session %q is open", id) }

func in[T any](b piBackend, id string, use func(*pi.Session) (T, error)) (none T, err error) {
	if s := b.engine.Session(id); s != nil {
		return use(s)
	}
	return none, errNoSession(id)
}

func (b piBackend) with(id string, use func(*pi.Session) error) error {
	_, err := in(b, id, func(s *pi.Session) (struct{}, error) { return struct{}{}, use(s) })
	return err
}

func (b piBackend) open(ctx context.Context, p wire.OpenSessionParams) (wire.Catalog, error) {
	if p.SessionID == "" {
		return wire.Catalog{}, api.Errorf(api.InvalidArgument, "session.open needs a sessionId")
	}
	options := pi.SessionOptions{ID: p.SessionID, Cwd: p.Cwd, Paths: p.Paths, Env: p.Env, Host: b.host, Reason: p.Reason, CanAnswer: b.canAnswer}
	if p.State != nil {
		options.State = *p.State
	}
	s, err := b.engine.NewSession(options)
	if err != nil {
		return wire.Catalog{}, err
	}
	admit(ctx)
	err = s.Start(ctx)
	return s.Catalog(), err
}

func (b piBackend) describe(_ context.Context, p wire.DescribeSessionParams) (wire.Catalog, error) {
	return in(b, p.SessionID, func(s *pi.Session) (wire.Catalog, error) { return s.Catalog(), nil })
}

func (b piBackend) update(ctx context.Context, p wire.UpdateSessionParams) error {
	return b.with(p.SessionID, func(s *pi.Session) error { return s.Update(ctx, p.State) })
}

func (b piBackend) abort(_ context.Context, p wire.AbortSessionParams) error {
	return b.with(p.SessionID, func(s *pi.Session) error {
		s.Abort()
		return nil
	})
}

func (b piBackend) reload(ctx context.Context, p wire.ReloadSessionParams) error {
	return b.with(p.SessionID, func(s *pi.Session) error { return s.Reload(ctx, p.Paths) })
}

// close succeeds for a session that is gone already, since hosts may close twice.
func (b piBackend) close(ctx context.Context, p wire.CloseSessionParams) error {
	if s := b.engine.Session(p.SessionID); s != nil {
		return s.CloseFor(ctx, p.Reason)
	}
	return nil
}

func (b piBackend) emit(ctx context.Context, p wire.EmitParams) (api.Outcome, error) {
	return in(b, p.SessionID, func(s *pi.Session) (api.Outcome, error) { return s.Emit(ctx, p.Event, p.Payload) })
}

func (b piBackend) executeTool(ctx context.Context, p wire.ExecuteToolParams) (*api.Object, error) {
	return in(b, p.SessionID, func(s *pi.Session) (*api.Object, error) {
		result, err := s.ExecuteTool(ctx, pi.ToolCall{Name: p.Name, ID: p.ToolCallID, Input: p.Input})
		return api.MustEncode(result).(*api.Object), err
	})
}

func (b piBackend) runCommand(ctx context.Context, p wire.RunCommandParams) (wire.CommandEnd, error) {
	return in(b, p.SessionID, func(s *pi.Session) (wire.CommandEnd, error) { return s.RunCommand(ctx, p.Name, p.Args) })
}

func (b piBackend) cancelPrompt(_ context.Context, p wire.CancelPromptParams) error {
	return b.with(p.SessionID, func(s *pi.Session) error {
		s.CancelPrompt(p.ExtensionID, p.RequestID)
		return nil
	})
}

func (b piBackend) streamAgent(ctx context.Context, p wire.StreamAgentParams) (*api.Object, error) {
	return in(b, p.SessionID, func(s *pi.Session) (*api.Object, error) {
		return s.StreamAgent(ctx, pi.AgentRequest{
			ProviderID: p.ProviderID, ModelID: p.ModelID, Context: p.Context, Options: p.Options,
			OnEvent: func(event *api.Object) {
				// A host that refuses the events still gets the final message.
				_ = b.host.AgentEvent(ctx, wire.AgentEventParams{SessionID: p.SessionID, CallID: p.CallID, Event: event})
			},
		})
	})
}

func (b piBackend) completeCommand(ctx context.Context, p wire.CompleteCommandParams) (wire.Suggestions, error) {
	return in(b, p.SessionID, func(s *pi.Session) (wire.Suggestions, error) { return s.CompleteCommand(ctx, p.Name, p.Prefix) })
}

func (b piBackend) suggest(ctx context.Context, p wire.SuggestParams) (wire.Suggestions, error) {
	return in(b, p.SessionID, func(s *pi.Session) (wire.Suggestions, error) {
		return s.Suggest(ctx, p.Lines, p.CursorLine, p.CursorCol)
	})
}

func (b piBackend) runShortcut(ctx context.Context, p wire.RunShortcutParams) (wire.CommandEnd, error) {
	return in(b, p.SessionID, func(s *pi.Session) (wire.CommandEnd, error) { return s.RunShortcut(ctx, p.Shortcut) })
}

func (b piBackend) transformMarkdown(ctx context.Context, p wire.TransformMarkdownParams) (wire.Markdown, error) {
	return in(b, p.SessionID, func(s *pi.Session) (wire.Markdown, error) {
		text, err := s.TransformMarkdown(ctx, p.Markdown, p.Context)
		return wire.Markdown{Markdown: text}, err
	})
}
