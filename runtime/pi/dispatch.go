package pi

import (
	"iter"
	"sync/atomic"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pi"
)

// dispatch is one event on its way through the handlers that were subscribed when it began.
type dispatch struct {
	*operation
	event   string
	payload *api.Object
	queue   []*handler
	// systemPrompt is what ctx.getSystemPrompt gives the next handler, if it is set.
	systemPrompt *string
	// err, set by a fold, fails the whole dispatch.
	err error
}

func (op *operation) dispatch(event string, payload *api.Object) *dispatch {
	d := &dispatch{operation: op, event: event, payload: api.NewObject(payload.Len()+1).Set("type", event)}
	for key, value := range payload.All() {
		if key != "type" {
			d.payload.Set(key, value)
		}
	}
	op.session.locked(func() { d.queue = op.generation.handlersOf(event) })
	return d
}

// handlers yields each handler for as long as the dispatch is wanted.
func (d *dispatch) handlers() iter.Seq[*handler] {
	return func(yield func(*handler) bool) {
		for _, h := range d.queue {
			if d.ctx.Err() != nil || !yield(h) {
				return
			}
		}
	}
}

// reading says what to copy out of JavaScript once a handler has settled.
type reading struct {
	result bool
	// field names the part of the payload whose in-place edits are wanted.
	field string
}

var (
	readNothing = reading{}
	readResult  = reading{result: true}
)

// reply is what a handler left. After a timeout it holds only the error.
type reply struct {
	result api.Value
	edited api.Value
	err    error
}

// object returns the result if it is an object, and nil otherwise.
func (r reply) object() *api.Object {
	object, _ := r.result.(*api.Object)
	return object
}

// call runs one handler on its own copy of payload, and diagnoses its failure.
func (d *dispatch) call(h *handler, payload *api.Object, want reading) reply {
	for {
		current := d.follow(h)
		if current == nil {
			return reply{
				err: api.Errorf(api.Faulted, "the %s handler of %s was lost when the VM was replaced", d.event,
					h.extension.id),
			}
		}
		// A handler that a fault kept from beginning gets its turn in the next VM.
		if r, began := d.attempt(current, payload, want); began || !current.extension.generation.Faulted() {
			return r
		}
	}
}

func (d *dispatch) attempt(h *handler, payload *api.Object, want reading) (reply, bool) {
	inv, watched := d.handlerInvocation(h), &engine.Lazy{}
	if want.field != "" {
		watched.Value = payload.Get(want.field)
		payload = payload.Clone().Set(want.field, watched)
	}
	var began atomic.Bool
	value, err := inv.run(func() (api.Value, error) {
		began.Store(true)
		return d.invoke(h, inv, d.argument(inv, payload))
	}, func(result api.Value, thrown error) (api.Value, error) {
		r := reply{err: thrown}
		if thrown == nil && want.result {
			r.result, r.err = api.Detach(result)
		}
		if r.object().List(want.field) != nil {
			return r, nil // a returned list replaces the one that may have been edited, so that needs no copy
		}
		var err error
		if r.edited, err = watched.Read(h.extension.generation.js); r.err == nil && err != nil {
			r = reply{err: err}
		}
		return r, nil
	})
	r, settled := value.(reply)
	if !settled {
		r.err = err
	}
	d.diagnose(inv, r.err, settled)
	return r, began.Load()
}

func (d *dispatch) handlerInvocation(h *handler) *invocation {
	inv := d.invocation(h.extension)
	inv.systemPrompt = d.systemPrompt
	inv.limitAsHandler()
	return inv
}

func (d *dispatch) signalField() string {
	return d.session.engine.contract.Dialect.Events[d.event].Signal
}

// argument returns what a handler is to get. Loop only.
func (d *dispatch) argument(inv *invocation, payload *api.Object) api.Value {
	if field := d.signalField(); field != "" {
		payload = payload.Clone().Set(field, inv.signal())
	}
	if d.session.loop != nil {
		return &engine.Lazy{Value: payload} // only the agent loop promises never to change a payload
	}
	return payload
}

func (d *dispatch) invoke(h *handler, inv *invocation, argument api.Value) (api.Value, error) {
	if h.function == nil {
		return nil, &api.Error{Name: "TypeError", Message: "the handler of " + d.event + " is not a function"}
	}
	return h.function.Call(argument, inv.context("Context"))
}

// diagnose reports a handler's failure, unless that came of the dispatch being cut short.
func (d *dispatch) diagnose(inv *invocation, err error, settled bool) {
	switch {
	case err == nil || d.ctx.Err() != nil:
	case !settled && api.CodeOf(err) == api.TimedOut:
		timeout := stubs.HandlerTimeout(d.event, d.event, inv.scope.Budget.String())
		if inv.asked.Load() && d.session.profile.Has(stubs.DialogTimeCounted) {
			timeout.Message += stubs.Dialect().SettingHint("the wait for a dialog does not count",
				stubs.DialogTimeCounted)
		}
		inv.extension.report(timeout)
	default:
		inv.extension.fail(d.event, err)
	}
}
