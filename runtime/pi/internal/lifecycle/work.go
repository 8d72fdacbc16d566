package lifecycle

import (
	"context"

	"github.com/pikit-dev/pikit/api"
)

// Lifespan says what may cut work short.
type Lifespan int

// The lifespans, from the shortest.
const (
	UntilAborted Lifespan = iota
	UntilClosed           // loading
	UntilDone             // session_shutdown
)

// Work is something that runs in a generation. A reload waits until there is none.
type Work struct {
	Lifespan Lifespan
	// Stop cuts the work short. It must not block, or call the machine.
	Stop func(cause error)
}

// Settled waits until the current generation has loaded, and returns it.
func (m *Machine[G]) Settled(ctx context.Context) (none G, err error) {
	m.mu.Lock()
	g, closing := m.current, m.closing
	m.mu.Unlock()
	if closing {
		return none, ErrClosed
	} else if g.life().Phase() == Created && g.life().ready == nil {
		return none, api.Errorf(api.InvalidArgument, "the session has not been started")
	}
	select {
	case <-g.life().settled:
		return g, context.Cause(ctx)
	case <-m.disposed:
		return none, ErrClosed
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// Enter admits work to g, unless the session is closing or g has been replaced.
// Work that lasts [UntilDone] is never refused.
func (m *Machine[G]) Enter(g G, w *Work) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if w.Lifespan != UntilDone && m.closing {
		return ErrClosed
	} else if w.Lifespan != UntilDone && g != m.current {
		return ErrStale
	}
	m.work[w] = true
	return nil
}

// Leave undoes [Machine.Enter].
func (m *Machine[G]) Leave(w *Work) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.work, w)
}

// Stop cuts short the work whose lifespan is at most longest.
func (m *Machine[G]) Stop(cause error, longest Lifespan) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for w := range m.work {
		if w.Lifespan <= longest {
			w.Stop(cause)
		}
	}
}
