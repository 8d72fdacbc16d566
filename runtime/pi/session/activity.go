package session

import (
	"context"
	"sync"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pi"
	"github.com/pikit-dev/pikit/runtime/pi/internal/link"
)

// This file is how work begins, is stopped and is waited for.

// stopGrace is how long handlers and tools get to heed a stop, where a stop only asks.
const stopGrace = 5 * time.Second

// activity is a run, a compaction, or a command of the user's shell.
type activity struct {
	// stop ends when it is asked to end. Requests and built-in tools run under it.
	stop context.Context
	halt context.CancelCauseFunc
	// ctx ends when it is cut short. Extensions' functions run under it.
	ctx  context.Context
	done chan struct{}
}

func (s *Agent) newActivity() *activity {
	a := &activity{done: make(chan struct{})}
	// Signals follow stop, and must not abort after a normal end. So it has no parent, and is left as it is.
	a.stop, a.halt = context.WithCancelCause(context.Background())
	if s.profile.Has(stubs.StoppingRetiring) {
		a.ctx = a.stop
		return a
	}
	ctx, retire := context.WithCancelCause(context.Background())
	a.ctx = link.WithSignal(ctx, a.stop)
	context.AfterFunc(a.stop, func() {
		select {
		case <-a.done:
		case <-time.After(stopGrace):
			retire(context.Cause(a.stop))
		}
	})
	return a
}

func (a *activity) stopped() bool { return a.stop.Err() != nil }

// interrupt stops the run and the compaction, if there are any.
func (c *conversation) interrupt(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.run != nil {
		c.run.halt(cause)
	}
	if c.summarizing != nil {
		c.summarizing.halt(cause)
	}
}

// stopping returns the end of a run that has been stopped and is winding down, or nil.
func (c *conversation) stopping() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.run == nil || !c.run.stopped() {
		return nil
	}
	return c.run.done
}

// busy needs mu.
func (c *conversation) busy() bool { return c.run != nil || c.summarizing != nil }

// noteBusy follows each change to run, summarizing or settling. It needs mu.
func (c *conversation) noteBusy() {
	c.runner.Push(wire.State{Idle: new(!c.busy())})
	if c.busy() && c.idle == nil {
		c.idle = make(chan struct{})
	} else if !c.busy() && c.settling == 0 && c.idle != nil {
		close(c.idle)
		c.idle = nil
	}
}

// Idle waits for the handlers of agent_settled too, unless it is called while those run.
func (c *conversation) Idle() link.Wait {
	var idle chan struct{}
	c.locked(func() {
		if c.busy() {
			idle = c.idle
		}
	})
	return func(ctx context.Context) error { return waitFor(ctx, idle) }
}

// quiesce stops all work, and waits for its end.
func (c *conversation) quiesce(ctx context.Context) error {
	for {
		c.interrupt(errStopped)
		var ended <-chan struct{}
		c.locked(func() {
			if c.run != nil {
				ended = c.run.done
			} else if c.summarizing != nil {
				ended = c.summarizing.done
			}
		})
		if err := waitFor(ctx, ended); err != nil || ended == nil {
			return err
		}
	}
}

// occupy makes the agent busy with a summary, unless it is busy already.
func (c *conversation) occupy() (*activity, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.unavailable(); err != nil {
		return nil, err
	} else if c.busy() {
		return nil, errBusy
	}
	c.summarizing = c.newActivity()
	c.noteBusy()
	return c.summarizing, nil
}

var errBusy = api.Errorf(api.Busy, "the agent is working, and must finish or be stopped first")

// vacate undoes [conversation.occupy]. Only the first call counts.
func (c *conversation) vacate(a *activity) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.summarizing == a {
		c.summarizing = nil
		c.noteBusy()
		close(a.done)
	}
}

// hold keeps [Agent.Wait] from returning until release is called. That may be more than once.
func (s *Agent) hold() (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tasks == 0 {
		s.calm = make(chan struct{})
	}
	s.tasks++
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.tasks--
		if s.tasks == 0 {
			close(s.calm)
			s.calm = nil
		}
	})
}

// The answers to a message that was not refused.
const (
	started = "started"
	queued  = "queued"
	handled = "handled"
)

// task follows one message or command from its arrival to its end.
type task struct {
	decided func(disposition string, refusal error)
	release func()
	done    chan struct{}
	err     error
}

func (s *Agent) newTask(decided func(disposition string, refusal error)) *task {
	return &task{decided: decided, release: s.hold(), done: make(chan struct{})}
}

// decide tells the sender what has become of the message. Only the first call counts.
func (t *task) decide(disposition string, refusal error) {
	if decided := t.decided; decided != nil {
		t.decided = nil
		decided(disposition, refusal)
	}
}

func (t *task) end(err error) {
	t.decide("", err)
	t.err = err
	close(t.done)
	t.release()
}

func (t *task) wait(ctx context.Context) error {
	if err := waitFor(ctx, t.done); err != nil {
		return err
	}
	return t.err
}
