// Package lifecycle is the state machine of a session's loadings.
//
// A generation is one loading of the session's extensions. It goes through the phases in order,
// and a reload or a fault of its VM ends it and begins the next:
//
//	Created → Loading → Loaded → Started → Draining → Ended
//
// The package decides when each step happens, and the session's [Steps] do the work.
package lifecycle

import (
	"context"
	"sync/atomic"

	"github.com/pikit-dev/pikit/api"
)

// Phase is how far a generation has come.
type Phase int32

// The phases, in order.
const (
	Created  Phase = iota
	Loading        // factories run
	Loaded         // waiting for session_start
	Started        // session_start has been fired
	Draining       // session_shutdown is over, and programs are being ended
	Ended
)

// Life is the part of a generation that the [Machine] keeps. A session's generation embeds it.
type Life struct {
	phase   atomic.Int32
	vm      atomic.Pointer[context.Context]
	unwatch func() bool
	// settled is closed when loading is over, however it ended.
	settled chan struct{}
	// replaced is closed when the next generation has started, and is that one's ready.
	replaced, ready chan struct{}
}

// Generation is a type that embeds a [Life].
type Generation interface {
	comparable
	life() *Life
}

func (l *Life) life() *Life { return l }

// Phase returns the generation's phase.
func (l *Life) Phase() Phase { return Phase(l.phase.Load()) }

// Faulted reports whether the generation's VM has gone down because of what an extension did.
func (l *Life) Faulted() bool {
	vm := l.vm.Load()
	return vm != nil && (*vm).Err() != nil && api.CodeOf(context.Cause(*vm)) == api.Faulted
}

// Ready is closed once the reload or recovery that made the generation is over. It is nil for the first.
func (l *Life) Ready() <-chan struct{} { return l.ready }

// Steps are the work of each transition. The machine runs one at a time, with no lock that a step could need.
type Steps[G Generation] interface {
	// New returns an empty generation. Unlike the others it must not block, or call the machine.
	New() G
	// Attach gives the generation a VM, and returns a context that ends with the VM.
	Attach(g G) (context.Context, error)
	// Load runs the factories, and calls loaded once they have all run.
	Load(ctx context.Context, g G, loaded func() error) error
	Start(ctx context.Context, g G, reason string) error
	// Shutdown lets the extensions clean up, if canRun says that they started and their VM is alive.
	Shutdown(g G, reason string, canRun bool)
	// Drain ends all that the generation left running.
	Drain(g G)
	// Release comes last. wasLoaded is set if the host has heard of the generation's registrations.
	Release(g G, wasLoaded bool)
}
