package lifecycle

import (
	"context"
	"time"
)

// This file has the two ways in which a generation gives way to the next: a reload and a fault.

// SetIdle says whether the host is between turns, which a reload waits for.
func (m *Machine[G]) SetIdle(idle bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.idle = idle
}

// MarkStale asks for a reload, unless the current generation has yet to load.
func (m *Machine[G]) MarkStale() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stale = m.current.life().Phase() != Created
}

// ReloadIfDue does the reload that was asked for, if nothing stands in its way.
func (m *Machine[G]) ReloadIfDue(ctx context.Context) {
	old, begun := m.beginReload()
	if !begun {
		return
	}
	defer m.turn.Unlock()
	defer close(old.life().replaced)

	m.retire(old, ReasonReload)
	// A reload that the caller's deadline cut short would leave the session without its extensions.
	if err := m.reach(context.WithoutCancel(ctx), ReasonReload); err != nil {
		m.interrupted(err)
	}
}

// beginReload takes the turn and puts a new generation in the place of old, if a reload is due.
// Work that arrives from then on waits for the new one.
func (m *Machine[G]) beginReload() (old G, begun bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for m.reloadIsDue() {
		if m.turn.TryLock() {
			old = m.current
			m.stale, m.current = false, m.create(old.life().replaced)
			return old, true
		}
		// Whoever has the turn is about to finish, or to begin a long transition that makes the reload not due.
		m.mu.Unlock()
		time.Sleep(time.Millisecond)
		m.mu.Lock()
	}
	return old, false
}

func (m *Machine[G]) reloadIsDue() bool {
	l := m.current.life()
	return m.stale && m.idle && len(m.work) == 0 && !m.closing && l.Phase() == Started && !l.Faulted()
}

// replaceFaulted retires the current generation if it has faulted, and returns its life.
func (m *Machine[G]) replaceFaulted() *Life {
	m.mu.Lock()
	old := m.current
	if !old.life().Faulted() || m.closing {
		m.mu.Unlock()
		return nil
	}
	m.current = m.create(old.life().replaced)
	m.mu.Unlock()
	m.retire(old, ReasonReload)
	return old.life()
}

// recoverFromFault brings a session whose VM has ended back to the phase that it was in.
func (m *Machine[G]) recoverFromFault() {
	m.turn.Lock()
	defer m.turn.Unlock()
	reason := ""
	if m.Current().life().Phase() == Started {
		reason = ReasonReload
	}
	faulted := m.replaceFaulted()
	if faulted == nil {
		return
	}
	defer close(faulted.replaced)
	if err := m.reach(context.Background(), reason); err != nil {
		m.interrupted(err)
	}
}

// AwaitRecovery waits until a faulted generation's successor is ready, and reports whether it is.
func (m *Machine[G]) AwaitRecovery(ctx context.Context, g G) bool {
	select {
	case <-g.life().replaced:
		return true
	case <-m.disposed:
	case <-ctx.Done():
	}
	return false
}
