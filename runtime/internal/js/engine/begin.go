package engine

import (
	"context"

	"github.com/pikit-dev/pikit/api"
)

// Begin is [Scope.Run] for a caller on the loop, which cannot wait. It calls start now, and ended
// on the loop once the scope has retired, unless the VM ends first. settled is false if the
// scope retired before its work ended, and err then says why. Loop only.
func (s *Scope) Begin(start func() (api.Value, error), ended func(err error, settled bool)) {
	e, over, pending := s.engine, false, true
	unwatch := func() bool { return false }
	end := func(err error, settled bool) {
		if over {
			return
		}
		over = true
		unwatch()
		if s.ctx.Err() != nil {
			err, settled = context.Cause(s.ctx), false
		}
		s.Retire(ErrFinished)
		if s.controller.Load() != nil { // its signal must abort before anything else begins
			e.Post(func() { ended(err, settled) })
			return
		}
		ended(err, settled)
	}
	run := func() {
		if s.Budget > 0 {
			s.startClock()
		}
		e.await(start, func(_ api.Value, err error) {
			pending = false
			// Promise jobs that are queued already still belong to the invocation.
			e.afterTask = append(e.afterTask, func() { end(err, true) })
		})
	}
	e.enterNow(task{frame{scope: s}, run})
	if pending {
		unwatch = context.AfterFunc(s.ctx, func() { e.Post(func() { end(nil, false) }) })
	}
}

// enterNow runs t within the task that is running, or as a turn of its own if none is.
func (e *VM) enterNow(t task) {
	if e.running == nil {
		e.watchdog.endTurn()
		e.watchdog.beginTurn()
		e.enter(t)
		return
	}
	outer := e.frame
	e.setFrame(t.frame)
	t.run()
	e.setFrame(outer)
}
