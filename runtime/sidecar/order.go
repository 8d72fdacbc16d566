package sidecar

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
)

// drainMethod is the notification that [patient] puts after the last request. No host can guess it.
var drainMethod = sync.OnceValue(func() string { return "rpc.drain." + rand.Text() })

// order lets a host send requests without waiting for answers. jrpc2 runs them
// all at once; here each begins after those before it, and a session's work
// waits for its earlier open and updates.
type order struct {
	mu      sync.Mutex
	last    chan struct{} // closed when the latest request has begun
	running sync.WaitGroup
	idle    chan struct{}
	opens   map[string]chan struct{}
	updates map[string]chan struct{}
	calls   map[[2]string]context.CancelCauseFunc
}

func (o *order) drained() <-chan struct{} {
	o.idle, o.last = make(chan struct{}), make(chan struct{})
	o.opens, o.updates = map[string]chan struct{}{}, map[string]chan struct{}{}
	o.calls = map[[2]string]context.CancelCauseFunc{}
	close(o.last)
	return o.idle
}

// turn is one request's place in the order.
type turn struct {
	*order
	previous <-chan struct{}
	admit    func() // lets the next request begin
	cleanups []func()
}

func (o *order) next() *turn {
	begun := make(chan struct{})
	t := &turn{order: o, previous: o.last, admit: sync.OnceFunc(func() { close(begun) })}
	o.last = begun
	return t
}

type turnKey struct{}

// admit is called by session.open once the session exists.
func admit(ctx context.Context) { ctx.Value(turnKey{}).(*turn).admit() }

func wait(ctx context.Context, earlier <-chan struct{}) {
	if earlier != nil {
		select {
		case <-earlier:
		case <-ctx.Done():
		}
	}
}

// enter returns when the request may run, with the context to run it in.
func (t *turn) enter(ctx context.Context, method string, params *api.Object) context.Context {
	wait(ctx, t.previous)
	if method == drainMethod() {
		t.running.Wait()
		close(t.idle)
		return ctx
	}
	t.running.Add(1)
	t.cleanups = append(t.cleanups, t.running.Done)
	session := params.Text("sessionId")
	ctx = t.cancellable(context.WithValue(ctx, turnKey{}, t), [2]string{session, params.Text("callId")})

	t.mu.Lock()
	open, update := t.opens[session], t.updates[session]
	switch method {
	case wire.MethodOpenSession:
		t.occupy(t.opens, session)
	case wire.MethodUpdateSession:
		t.occupy(t.updates, session)
	}
	t.mu.Unlock()
	switch method {
	case wire.MethodInitialize, wire.MethodOpenSession, wire.MethodCancel:
	case wire.MethodAbortSession, wire.MethodCloseSession, wire.MethodCancelPrompt:
		t.admit()
	case wire.MethodUpdateSession: // a host may need to push state before it can answer session_start
		t.admit()
		wait(ctx, update)
	default:
		t.admit()
		wait(ctx, open)
		wait(ctx, update)
	}
	return ctx
}

// occupy makes later requests of the session wait for this one. The caller holds mu.
func (t *turn) occupy(places map[string]chan struct{}, session string) {
	done := make(chan struct{})
	places[session] = done
	t.cleanups = append(t.cleanups, func() {
		close(done)
		if places[session] == done {
			delete(places, session)
		}
	})
}

func (t *turn) cancellable(ctx context.Context, call [2]string) context.Context {
	if call[1] == "" {
		return ctx
	}
	ctx, cancel := context.WithCancelCause(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.calls[call] == nil {
		t.calls[call] = cancel
		t.cleanups = append(t.cleanups, func() { delete(t.calls, call) })
	}
	t.cleanups = append(t.cleanups, func() { cancel(nil) })
	return ctx
}

func (t *turn) leave() {
	t.admit()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, cleanup := range t.cleanups {
		cleanup()
	}
}

func (o *order) cancel(_ context.Context, p wire.CancelParams) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if cancel := o.calls[[2]string{p.SessionID, p.CallID}]; cancel != nil {
		cancel(api.Errorf(api.Aborted, "the host cancelled the request"))
	}
	return nil
}
