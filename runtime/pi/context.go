package pi

import (
	"cmp"
	"context"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pi"
)

// This file is the plain facts and simple requests of ctx.

func (m contextMembers) Cwd() (string, error) { return m.session.cwd, nil }

func (m contextMembers) HasUI() (bool, error) {
	hasUI, _ := read(m.session, func(st *state) bool { return *st.HasUI })
	return hasUI && (m.session.canAnswer == nil || m.session.canAnswer()), nil
}

func (m contextMembers) Mode() (string, error) {
	hasUI, _ := m.HasUI()
	return read(m.session, func(st *state) string {
		if hasUI {
			return cmp.Or(st.UIMode, "rpc")
		}
		return cmp.Or(st.UIMode, "print")
	})
}

func (m contextMembers) IsProjectTrusted() (bool, error) {
	return read(m.session, func(st *state) bool { return *st.ProjectTrusted })
}

func (m contextMembers) IsIdle() (bool, error) {
	return read(m.session, func(st *state) bool { return *st.Idle })
}

func (m contextMembers) HasPendingMessages() (bool, error) {
	return read(m.session, func(st *state) bool { return *st.PendingMessages })
}

func (m contextMembers) GetSystemPrompt() (string, error) {
	return read(m.session, func(st *state) string { return *cmp.Or(m.invocation.systemPrompt, st.SystemPrompt) })
}

func (m commandMembers) GetSystemPromptOptions() (*api.Object, error) {
	return read(m.session, func(st *state) *api.Object {
		return cmp.Or(st.SystemPromptOptions, api.ObjectOf("cwd", m.session.cwd))
	})
}

func (m contextMembers) GetContextUsage() (usage *stubs.ContextUsage, err error) {
	if pushed, _ := read(m.session, func(st *state) *api.Object { return st.ContextUsage }); pushed != nil {
		err = api.Decode(pushed, &usage)
	}
	return usage, err
}

func (m contextMembers) Signal() (api.Value, error) {
	if !m.session.profile.Has(stubs.LateCallsSession) {
		return m.invocation.scope.Signal(), nil
	}
	if scope, _ := read(m.session, m.turnScope); scope != nil {
		return scope.Signal(), nil
	}
	return nil, nil
}

// turnScope owns the signal of a ctx that outlives its invocation. It retires if the
// invocation is cut short or the turn is stopped, and there is none between turns.
func (m contextMembers) turnScope(st *state) *engine.Scope {
	inv := m.invocation
	if *st.Idle || st.turnScopes[inv] != nil {
		return st.turnScopes[inv]
	}
	scope := m.generation.js.NewScope(context.Background(), inv)
	scope.Extension = m.id
	follow := func() {
		if inv.scope.Interrupted() {
			scope.Retire(context.Cause(inv.scope.Context()))
		}
	}
	follow()
	context.AfterFunc(inv.scope.Context(), follow)
	st.turnScopes[inv] = scope
	return scope
}

// abortTurn aborts the signals that were handed out during the running turn.
func (s *Session) abortTurn() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, scope := range s.state.turnScopes {
		scope.Retire(errAborted)
	}
}

func (m contextMembers) Abort() error {
	s := m.session
	return m.tell("abort", func(ctx context.Context) error {
		return s.host.Stop(ctx, wire.StopParams{SessionID: s.id})
	})
}

func (m contextMembers) Shutdown() error {
	s := m.session
	return m.tell("shutdown", func(ctx context.Context) error {
		return s.host.RequestShutdown(ctx, wire.RequestShutdownParams{SessionID: s.id})
	})
}

func (m contextMembers) Compact(options stubs.CompactOptions) error {
	s := m.session
	if s.profile.Has(stubs.CallOptionsIgnored) {
		options = stubs.CompactOptions{}
	}
	js, resume := m.generation.js, m.generation.js.Resumer()
	return m.tell("compact", func(ctx context.Context) error {
		result, err := s.host.Compact(ctx,
			wire.CompactParams{SessionID: s.id, CustomInstructions: options.CustomInstructions})
		callback := options.OnComplete
		if err != nil {
			callback = options.OnError
		}
		if callback == nil {
			return err
		}
		// Waiting for the callback lets a session that closes now still hear it.
		called := make(chan struct{})
		resume(func() {
			defer close(called)
			if err != nil {
				js.Call(js.ToJS(callback), js.NewError(err))
			} else {
				js.Call(js.ToJS(callback), js.ToJS(result))
			}
		})
		select {
		case <-called:
		case <-m.generation.ctx.Done():
		}
		return nil
	})
}
