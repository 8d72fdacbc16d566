package pikobot

import (
	"context"
	"errors"

	"github.com/pikit-dev/pikit/runtime/pikobot/internal/owner"

	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pikobot"
)

// maxFaults is how often a module's hooks and timers may bring the engine down before it is set aside.
const maxFaults = 3

type faultRecord struct {
	count int
	last  error
}

func faultOf(js *engine.VM) *engine.Fault {
	fault, _ := errors.AsType[*engine.Fault](context.Cause(js.Context()))
	return fault
}

// blame counts a fault against its module, and reports whether one was found.
func (l *lifecycle) blame(fault *engine.Fault, weight int) bool {
	m := moduleOf(fault.Scope)
	if m == nil {
		return false
	}
	m.reportError(stubs.EngineFault, "", fault)
	l.faults[m.id] = faultRecord{l.faults[m.id].count + weight, fault}
	return true
}

// restore returns once the modules are loaded, in a new engine if theirs has failed.
func (l *lifecycle) restore(ctx context.Context) error {
	healthy := func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return l.ready != nil && l.ready.Context().Err() == nil
	}
	if l.in.ctx.Err() != nil {
		return owner.ErrClosed
	} else if healthy() {
		return nil
	}
	return l.change(ctx, func() error {
		if healthy() {
			return nil
		}
		if fault := faultOf(l.js); fault != nil && fault.Scope != nil {
			weight := 1
			if _, wasCalled := fault.Scope.Owner.(*invocation); wasCalled {
				weight = 0 // a tool call is not repeated, so this fault cannot cause a loop
			}
			l.blame(fault, weight)
		}
		return l.loadAll(l.in.ctx, false)
	})
}
