package pi

import (
	"cmp"
	"context"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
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
	if idle, _ := m.IsIdle(); idle {
		return nil, nil
	}
	return m.invocation.follow(context.Background()).Signal(), nil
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
	ended := m.compactionEnd(options)
	return m.tell("compact", func(ctx context.Context) error {
		ended(s.host.Compact(ctx, wire.CompactParams{SessionID: s.id, CustomInstructions: m.instructions(options)}))
		return nil
	})
}

func (m contextMembers) instructions(options stubs.CompactOptions) string {
	if m.session.profile.Has(stubs.CallOptionsIgnored) {
		return ""
	}
	return options.CustomInstructions
}

// compactionEnd returns what tells the extension how its compaction ended. That waits for the
// callback, so that a session that closes now still hears it. Loop only.
func (m contextMembers) compactionEnd(options stubs.CompactOptions) func(*api.Object, error) {
	js, resume := m.generation.js, m.generation.js.Resumer()
	return func(result *api.Object, err error) {
		callback := options.OnComplete
		if err != nil {
			callback = options.OnError
		}
		if callback == nil || m.session.profile.Has(stubs.CallOptionsIgnored) {
			if err != nil && m.session.loop == nil { // the agent loop has reported it in events
				m.fail("compact", err)
			}
			return
		}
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
	}
}
