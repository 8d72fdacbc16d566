package pi

import (
	"context"
	"slices"
)

// This file is how a session, and a dispatch in it, go on after their VM has faulted.

// faulted reports whether the generation's VM is gone for what an extension did.
// The caller holds mu, or has seen the generation settle.
func (g *generation) faulted() bool { return faultOf(g.js) != nil }

// reach loads the current generation, starts it if reason is set, and begins again for as
// long as that brings the VM down. Each round sets one extension aside. The caller holds lifecycle.
func (s *Session) reach(ctx context.Context, reason string) error {
	for {
		err := s.load(ctx)
		if err == nil && reason != "" {
			err = s.start(ctx, reason)
		}
		old := s.replaceFaulted()
		if old == nil {
			return err
		}
		defer close(old.replaced)
	}
}

// replaceFaulted retires the current generation if it has faulted, and returns it. The caller holds lifecycle.
func (s *Session) replaceFaulted() *generation {
	s.mu.Lock()
	old := s.current
	if !old.faulted() || s.closing {
		s.mu.Unlock()
		return nil
	}
	s.current = s.newGeneration()
	s.mu.Unlock()
	s.retire(old, reasonReload)
	return old
}

// restore brings a session whose VM has ended back to where it was.
func (s *Session) restore() {
	s.lifecycle.Lock()
	defer s.lifecycle.Unlock()
	reason := ""
	s.locked(func() {
		if s.current.phase == started {
			reason = reasonReload
		}
	})
	if old := s.replaceFaulted(); old != nil {
		defer close(old.replaced)
		if err := s.reach(s.ctx, reason); err != nil {
			s.engine.logger.Debug("recovery was interrupted", "session", s.id, "error", err)
		}
	}
}

// awaitRecovery waits until a faulted generation's successor is ready, and reports whether it is.
func (s *Session) awaitRecovery(ctx context.Context, g *generation) bool {
	select {
	case <-g.replaced:
		return true
	case <-s.disposed:
	case <-ctx.Done():
	}
	return false
}

// follow returns the handler that stands in h's place now, or nil. So a fault
// in one handler does not let a tool call slip past the gates that come after it.
func (d *dispatch) follow(h *handler) *handler {
	s, old := d.session, h.extension
	if !old.generation.faulted() {
		return h
	} else if !d.resumable {
		return nil
	}
	for d.generation.faulted() {
		if !s.awaitRecovery(d.ctx, d.generation) {
			return nil
		}
		next, err := s.settledGeneration(d.ctx)
		if err != nil {
			d.cancel(err)
			return nil
		}
		d.generation = next
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	place := slices.Index(old.handlers[d.event], h)
	for _, x := range d.generation.extensions {
		if x.id == old.id && place >= 0 && place < len(x.handlers[d.event]) {
			return x.handlers[d.event][place]
		}
	}
	return nil
}
