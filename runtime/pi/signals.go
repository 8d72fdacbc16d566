package pi

import (
	"context"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	"github.com/pikit-dev/pikit/runtime/pi/internal/link"
)

// This file is the signals that follow a turn, and so outlive the invocation that reads them.

// follower names such a signal. stop is nil where only [Session.Abort] stops a turn.
type follower struct {
	invocation *invocation
	stop       context.Context
}

// signal is the AbortSignal that an invocation's function is given. Loop only.
func (inv *invocation) signal() api.Value {
	if stop := link.SignalOf(inv.operation.ctx); stop != nil {
		return inv.follow(stop).Signal()
	}
	return inv.scope.Signal()
}

// follow returns a scope that retires if the invocation is cut short or the turn is stopped.
func (inv *invocation) follow(stop context.Context) *engine.Scope {
	s, key := inv.extension.session, follower{inv, stop}
	s.mu.Lock()
	defer s.mu.Unlock()
	if scope := s.state.turnScopes[key]; scope != nil {
		return scope
	}
	scope := inv.extension.generation.js.NewScope(stop, inv)
	scope.Extension = inv.extension.id
	context.AfterFunc(stop, func() { scope.Retire(context.Cause(stop)) })
	heed := func() {
		if inv.scope.Interrupted() {
			scope.Retire(context.Cause(inv.scope.Context()))
		}
	}
	heed()
	context.AfterFunc(inv.scope.Context(), heed)
	if s.state.turnScopes != nil {
		s.state.turnScopes[key] = scope
	}
	return scope
}

// turnScopes lists the scopes whose signals were handed out during the running turn.
func (s *Session) turnScopes() (scopes []*engine.Scope) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, scope := range s.state.turnScopes {
		scopes = append(scopes, scope)
	}
	return scopes
}
