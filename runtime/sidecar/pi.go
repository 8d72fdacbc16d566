package sidecar

import (
	"context"
	"slices"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi"
)

// openPi maps each method to the library call of the same meaning.
func openPi(profile *api.Profile, host wire.Host, options Options) (backend, error) {
	engine, err := pi.Open(pi.Options{
		Profile: profile, Output: options.Output, Logger: options.Logger, StallLimit: options.stallLimit,
	})
	if err != nil {
		return nil, err
	}
	for path, reason := range options.aside {
		own := slices.DeleteFunc(slices.Clone(options.history), func(r wire.Report) bool {
			return r.ExtensionID != path
		})
		engine.SetAside(path, reason, own...)
	}
	return piBackend{engine, host, options.canAnswer}, nil
}

type piBackend struct {
	engine    *pi.Engine
	host      wire.Host
	canAnswer func() bool
}

func (b piBackend) serve(ctx context.Context, method string, params api.Value) (api.Value, error) {
	return wire.ServePi(ctx, b, method, params)
}

func (b piBackend) closeAll(ctx context.Context) error { return b.engine.Close(ctx) }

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

func (b piBackend) OpenSession(ctx context.Context, p wire.OpenSessionParams) (wire.Catalog, error) {
	if p.SessionID == "" {
		return wire.Catalog{}, api.Errorf(api.InvalidArgument, "session.open needs a sessionId")
	}
	options := pi.SessionOptions{
		ID: p.SessionID, Cwd: p.Cwd, Paths: p.Paths, Env: p.Env, Host: b.host, Reason: p.Reason, CanAnswer: b.canAnswer,
	}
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

func (b piBackend) DescribeSession(_ context.Context, p wire.DescribeSessionParams) (wire.Catalog, error) {
	return in(b, p.SessionID, func(s *pi.Session) (wire.Catalog, error) { return s.Catalog(), nil })
}

func (b piBackend) UpdateSession(ctx context.Context, p wire.UpdateSessionParams) error {
	return b.with(p.SessionID, func(s *pi.Session) error { return s.Update(ctx, p.State) })
}

func (b piBackend) AbortSession(_ context.Context, p wire.AbortSessionParams) error {
	return b.with(p.SessionID, func(s *pi.Session) error {
		s.Abort()
		return nil
	})
}

func (b piBackend) ReloadSession(ctx context.Context, p wire.ReloadSessionParams) error {
	return b.with(p.SessionID, func(s *pi.Session) error { return s.Reload(ctx, p.Paths) })
}

// CloseSession succeeds for a session that is gone already, since hosts may close twice.
func (b piBackend) CloseSession(ctx context.Context, p wire.CloseSessionParams) error {
	if s := b.engine.Session(p.SessionID); s != nil {
		return s.CloseFor(ctx, p.Reason)
	}
	return nil
}

func (b piBackend) Emit(ctx context.Context, p wire.EmitParams) (api.Outcome, error) {
	return in(b, p.SessionID, func(s *pi.Session) (api.Outcome, error) { return s.Emit(ctx, p.Event, p.Payload) })
}

func (b piBackend) ExecuteTool(ctx context.Context, p wire.ExecuteToolParams) (*api.Object, error) {
	return in(b, p.SessionID, func(s *pi.Session) (*api.Object, error) {
		result, err := s.ExecuteTool(ctx, pi.ToolCall{Name: p.Name, ID: p.ToolCallID, Input: p.Input})
		return api.MustEncode(result).(*api.Object), err
	})
}

func (b piBackend) RunCommand(ctx context.Context, p wire.RunCommandParams) (wire.CommandEnd, error) {
	return in(b, p.SessionID, func(s *pi.Session) (wire.CommandEnd, error) { return s.RunCommand(ctx, p.Name, p.Args) })
}

func (b piBackend) CancelPrompt(_ context.Context, p wire.CancelPromptParams) error {
	return b.with(p.SessionID, func(s *pi.Session) error {
		s.CancelPrompt(p.ExtensionID, p.RequestID)
		return nil
	})
}

func (b piBackend) StreamAgent(ctx context.Context, p wire.StreamAgentParams) (*api.Object, error) {
	return in(b, p.SessionID, func(s *pi.Session) (*api.Object, error) {
		return s.StreamAgent(ctx, pi.AgentRequest{
			ProviderID: p.ProviderID, ModelID: p.ModelID, Context: p.Context, Options: p.Options,
			OnEvent: func(event *api.Object) {
				// A host that refuses the events still gets the final message.
				_ = b.host.AgentEvent(ctx,
					wire.AgentEventParams{SessionID: p.SessionID, CallID: p.CallID, Event: event})
			},
		})
	})
}

func (b piBackend) CompleteCommand(ctx context.Context, p wire.CompleteCommandParams) (wire.Suggestions, error) {
	return in(b, p.SessionID, func(s *pi.Session) (wire.Suggestions, error) {
		return s.CompleteCommand(ctx, p.Name, p.Prefix)
	})
}

func (b piBackend) Suggest(ctx context.Context, p wire.SuggestParams) (wire.Suggestions, error) {
	return in(b, p.SessionID, func(s *pi.Session) (wire.Suggestions, error) {
		return s.Suggest(ctx, p.Lines, p.CursorLine, p.CursorCol)
	})
}

func (b piBackend) RunShortcut(ctx context.Context, p wire.RunShortcutParams) (wire.CommandEnd, error) {
	return in(b, p.SessionID, func(s *pi.Session) (wire.CommandEnd, error) { return s.RunShortcut(ctx, p.Shortcut) })
}

func (b piBackend) TransformMarkdown(ctx context.Context, p wire.TransformMarkdownParams) (wire.Markdown, error) {
	return in(b, p.SessionID, func(s *pi.Session) (wire.Markdown, error) {
		text, err := s.TransformMarkdown(ctx, p.Markdown, p.Context)
		return wire.Markdown{Markdown: text}, err
	})
}
