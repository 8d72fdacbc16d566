package owner

import (
	"context"
	"sync"

	"github.com/pikit-dev/pikit/api"
)

// Gate keeps work and the owner's changes apart. A change is refused while
// there is work, and work waits for a change. Its zero value is ready.
type Gate struct {
	mu      sync.Mutex
	working int
	// change is open during a change.
	change chan struct{}
	closed bool
	inside sync.WaitGroup
}

// ErrClosed is the answer to anything that comes after [Gate.Drain].
var ErrClosed = api.Errorf(api.Closed, "the instance is closed")

var errActive = api.Errorf(api.Busy,
	"a run, a delivery or background work is in progress; try again when it has finished")

// lock returns with mu held, once no change is being made.
func (g *Gate) lock(ctx context.Context) error {
	for {
		g.mu.Lock()
		change, closed := g.change, g.closed
		if change == nil && !closed {
			return nil
		}
		g.mu.Unlock()
		if closed {
			return ErrClosed
		}
		select {
		case <-change:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Enter admits one piece of work, once no change is being made.
func (g *Gate) Enter(ctx context.Context) (leave func(), err error) {
	if err := g.lock(ctx); err != nil {
		return nil, err
	}
	defer g.mu.Unlock()
	g.working++
	return g.admit(func() { g.working-- }), nil
}

// EnterAlone admits a change, unless there is work.
func (g *Gate) EnterAlone(ctx context.Context) (leave func(), err error) {
	if err := g.lock(ctx); err != nil {
		return nil, err
	}
	defer g.mu.Unlock()
	if g.working > 0 {
		return nil, errActive
	}
	g.change = make(chan struct{})
	return g.admit(func() {
		close(g.change)
		g.change = nil
	}), nil
}

func (g *Gate) admit(undo func()) (leave func()) {
	g.inside.Add(1)
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		undo()
		g.inside.Done()
	}
}

// Drain admits nothing more, and waits for what is inside.
func (g *Gate) Drain() {
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()
	g.inside.Wait()
}
