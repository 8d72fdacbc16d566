package lifecycle

import (
	"context"
	"sync"

	"github.com/pikit-dev/pikit/api"
)

// ReasonReload is the reason of the shutdown and the start on each side of a reload or a recovery.
const ReasonReload = "reload"

// The errors of work that comes too late.
var (
	ErrClosed = &api.Error{Code: api.Closed, Name: "AbortError", Message: "the session is closed"}
	ErrStale  = &api.Error{
		Code: api.Closed, Name: "AbortError", Message: "this pi or ctx is stale: its session was closed or reloaded",
	}
)

// Machine holds a session's current generation, and the work that is running in it.
type Machine[G Generation] struct {
	steps Steps[G]
	// interrupted hears of a reload or a recovery that was cut short, which no caller waits for.
	interrupted func(error)
	disposed    chan struct{}
	// turn is held during transitions, so that they take turns.
	turn sync.Mutex

	// mu guards the rest, and is never held during a step.
	mu      sync.Mutex
	current G
	work    map[*Work]bool
	idle    bool // the host is between turns
	stale   bool // a reload waits for the host to be idle and the work to end
	closing bool
}

// New returns a machine whose first generation is [Created].
func New[G Generation](steps Steps[G], interrupted func(error)) *Machine[G] {
	m := &Machine[G]{
		steps: steps, interrupted: interrupted, disposed: make(chan struct{}), work: map[*Work]bool{}, idle: true,
	}
	m.current = m.create(nil)
	return m
}

func (m *Machine[G]) create(ready chan struct{}) G {
	g := m.steps.New()
	l := g.life()
	l.settled, l.replaced, l.ready = make(chan struct{}), make(chan struct{}), ready
	return g
}

// Current returns the generation in which new work runs.
func (m *Machine[G]) Current() G {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.current
}

// Closing reports whether [Machine.Close] has been called.
func (m *Machine[G]) Closing() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.closing
}

// Disposed is closed when the session has been cleaned up.
func (m *Machine[G]) Disposed() <-chan struct{} { return m.disposed }

// Reach loads the current generation and, unless reason is empty, starts it. Each happens only once.
func (m *Machine[G]) Reach(ctx context.Context, reason string) error {
	m.turn.Lock()
	defer m.turn.Unlock()
	return m.reach(ctx, reason)
}

// reach begins again for as long as loading or starting brings the VM down.
// That ends, because each fault sets one extension aside.
func (m *Machine[G]) reach(ctx context.Context, reason string) error {
	for {
		err := m.load(ctx)
		if err == nil && reason != "" {
			err = m.start(ctx, reason)
		}
		faulted := m.replaceFaulted()
		if faulted == nil {
			return err
		}
		defer close(faulted.replaced)
	}
}

// advance moves the current generation on by one phase, if it is in the phase from.
func (m *Machine[G]) advance(from Phase) (g G, moved bool, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closing {
		return g, false, ErrClosed
	}
	return m.current, m.current.life().phase.CompareAndSwap(int32(from), int32(from+1)), nil
}

func (m *Machine[G]) load(ctx context.Context) error {
	g, moved, err := m.advance(Created)
	if !moved {
		return err
	}
	l := g.life()
	defer close(l.settled)
	vm, err := m.steps.Attach(g)
	if err != nil {
		return err
	}
	l.vm.Store(&vm)
	l.unwatch = context.AfterFunc(vm, m.recoverFromFault)
	return m.steps.Load(ctx, g, func() error {
		_, _, err := m.advance(Loading)
		return err
	})
}

func (m *Machine[G]) start(ctx context.Context, reason string) error {
	g, moved, err := m.advance(Loaded)
	if !moved {
		return err
	}
	return m.steps.Start(ctx, g, reason)
}

func (m *Machine[G]) retire(g G, reason string) {
	l := g.life()
	reached := l.Phase()
	if l.unwatch != nil {
		l.unwatch()
	}
	m.steps.Shutdown(g, reason, reached == Started && !l.Faulted())
	l.phase.Store(int32(Draining))
	m.steps.Drain(g)
	l.phase.Store(int32(Ended))
	m.steps.Release(g, reached >= Loaded)
}

// Close stops the work, and then retires the current generation in the background, between the
// two functions. Only the first call counts.
func (m *Machine[G]) Close(reason string, before, after func()) {
	m.mu.Lock()
	first := !m.closing
	m.closing = true
	m.mu.Unlock()
	if !first {
		return
	}
	m.Stop(ErrClosed, UntilClosed)
	go func() {
		m.turn.Lock()
		defer m.turn.Unlock()
		before()
		m.retire(m.Current(), reason)
		after()
		close(m.disposed)
	}()
}
