package pi

import (
	"context"
	"sync/atomic"

	"github.com/pikit-dev/pikit/api"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pi"
	"github.com/pikit-dev/pikit/runtime/pi/internal/lifecycle"
)

// This file dispatches events that have no result. Each visits the loop once, however many handlers it has.

// relay begins to run the handlers one after another, and returns the wait for the last. With
// now, the caller is on the loop and the first handler runs at once.
func (d *dispatch) relay(now bool) (wait func()) {
	js, ended := d.generation.js, make(chan struct{})
	shares := d.session.profile.Has(stubs.PayloadsShared) && d.signalField() == ""
	var begun atomic.Int64
	var argument api.Value
	var next func()
	next = func() {
		place := begun.Load()
		if place == int64(len(d.queue)) || d.ctx.Err() != nil || js.Context().Err() != nil {
			close(ended)
			return
		}
		begun.Add(1)
		h := d.queue[place]
		inv := d.handlerInvocation(h)
		inv.scope.Begin(func() (api.Value, error) {
			if argument == nil || !shares {
				argument = js.Share(d.argument(inv, d.payload))
			}
			return d.invoke(h, inv, argument)
		}, func(err error, settled bool) {
			d.session.prompts.Sweep()
			d.diagnose(inv, err, settled)
			next()
		})
	}
	if now {
		next()
	} else {
		js.Post(next)
	}
	return func() {
		select {
		case <-ended:
		case <-d.ctx.Done():
		case <-js.Context().Done():
		}
		// The handlers that a fault kept from beginning get their turn in the next VM.
		for _, h := range d.queue[begun.Load():] {
			if d.ctx.Err() == nil {
				d.call(h, d.payload, readNothing)
			}
		}
	}
}

// announce begins a dispatch that nobody need wait for, and returns a channel that closes at its
// end, or nil if no handler hears it. It never blocks. For now, see [dispatch.relay].
func (s *Session) announce(g *generation, event string, payload *api.Object, now bool) <-chan struct{} {
	if g.Phase() <= lifecycle.Loading || !s.hears(g, event) {
		return nil
	}
	op, err := s.track(s.ctx, g, lifecycle.UntilAborted)
	if err != nil {
		return nil
	}
	op.detached, op.resumable = true, true
	wait, done := op.dispatch(event, payload).relay(now), make(chan struct{})
	go func() {
		wait()
		close(done)
		op.end()
	}()
	return done
}

// announce fires an event that an extension's own call gives rise to. Such events begin in order,
// and before whatever the call goes on to resolve.
func (x *extension) announce(event string, payload *api.Object) {
	s := x.session
	if done := s.announce(x.generation, event, payload, false); done != nil && s.loop == nil {
		s.notices.Force(func() { <-done }) // a host's request ends only after the events that it caused
	}
}

func (s *Session) hears(g *generation, event string) bool {
	if !s.profile.Events[event].Fires() {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, x := range g.extensions {
		if len(x.handlers[event]) > 0 {
			return true
		}
	}
	return false
}

// outlasting begins an operation that neither holds back a reload nor ends with the session. Only ctx stops it.
func (s *Session) outlasting(ctx context.Context) (*operation, error) {
	op, err := s.begin(ctx)
	if err == nil {
		s.generations.Leave(&op.work)
	}
	return op, err
}
