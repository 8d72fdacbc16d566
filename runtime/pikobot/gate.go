package pikobot

import (
	"context"
	"sync"

	"github.com/pikit-dev/pikit/api"
)

// gate keeps work and the owner's changes apart. A change is refused while
// there is work, and work waits for a change. Its zero value is ready.
type gate struct {
	mu      sync.Mutex
	working int
	// change is open during a change.
	change chan struct{}
	closed bool
	inside sync.WaitGroup
}

var errActive = api.Errorf(api.Busy, "a run, a delivery or background work is in progress; try again when it has finished")

// lock returns with mu held, once no change is being made.
func (g *gate) lock(ctx context.Context) error {
	for {
		g.mu.Lock()
		change, closed := g.change, g.closed
		if change == nil && !closed {
			return nil
		}
		g.mu.Unlock()
		if closed {
			return errClosed
		}
		select {
		case <-change:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (g *gate) enter(ctx context.Context) (leave func(), err error) {
	if err := g.lock(ctx); err != nil {
		return nil, err
	}
	defer g.mu.Unlock()
	g.working++
	return g.admit(func() { g.working-- }), nil
}

func (g *gate) enterAlone(ctx context.Context) (leave func(), err error) {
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

func (g *gate) admit(undo func()) (leave func()) {
	g.inside.Add(1)
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		undo()
		g.inside.Done()
	}
}

// drain admits nothing more, and waits for what is inside.
func (g *gate) drain() {
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()
	g.inside.Wait()
}
