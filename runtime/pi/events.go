package pi

import (
	"context"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pi"
	"github.com/pikit-dev/pikit/runtime/pi/internal/lifecycle"
	"github.com/pikit-dev/pikit/runtime/pi/internal/serial"
)

type handler struct {
	extension *extension
	function  api.Func
}

func (m piMembers) On(event string, function api.Func) (api.Native, error) {
	profile, h := m.session.profile, &handler{m.extension, function}
	rule, known := profile.Events[event]
	// As in pi, a handler that is no function fails when its event fires, so a broken gate blocks.
	if function != nil || m.checksFew() {
		m.register(publishReports, func() {
			m.session.engine.history.note(fact{extension: m.id, event: event})
			if !slices.Contains(m.eventNames, event) {
				m.eventNames = append(m.eventNames, event)
			}
			if m.handlers == nil {
				m.handlers = map[string][]*handler{}
			}
			m.handlers[event] = append(m.handlers[event], h)
		})
		if !rule.Fires() {
			d := stubs.UnsupportedAPI("on:"+event, string(rule.Capability), profile.Name)
			d.Message += stubs.Dialect().EventHint(event)
			m.report(d)
		} else if !known && profile.Has(stubs.UnknownEventsDiagnose) {
			m.report(stubs.UnsupportedAPI("on:"+event, "not an event", profile.Name))
		}
	}
	if profile.Has(stubs.UnsubscribeNone) {
		return nil, nil
	}
	return func([]api.Value) (api.Value, error) {
		m.register(publishReports, func() {
			if i := slices.Index(m.handlers[event], h); i >= 0 {
				m.handlers[event] = slices.Delete(m.handlers[event], i, i+1)
			}
			if len(m.handlers[event]) == 0 {
				m.eventNames = slices.DeleteFunc(m.eventNames, func(name string) bool { return name == event })
			}
		})
		return nil, nil
	}, nil
}

// Emit runs an event's handlers and folds their results as the profile says.
// Handlers get copies of payload, and one that fails becomes a diagnostic. A
// deferred event does nothing. [Session.Events] has a typed method for each event.
func (s *Session) Emit(ctx context.Context, event string, payload *api.Object) (api.Outcome, error) {
	begin := s.begin
	if event == contract.EventToolCall || event == contract.EventUserBash {
		begin = s.beginGuarded
	}
	op, err := begin(ctx)
	if err != nil {
		return api.Outcome{}, err
	}
	defer op.end()
	switch event {
	case contract.EventToolCall:
		return op.gate(payload)
	case contract.EventUserBash:
		s.locked(func() { err = s.absentGuard(op.generation, event) })
	}
	if err != nil {
		return api.Outcome{}, err
	}
	return op.emit(event, payload)
}

// Post is [Session.Emit] for a caller that does not wait. Posted events start
// in order. payload must not be changed afterwards.
func (s *Session) Post(event string, payload *api.Object) error {
	if _, known := s.profile.Events[event]; !known {
		return errNoEvent(event)
	}
	queued := s.notices.Add(func() {
		if op, err := s.begin(s.ctx); err == nil {
			defer op.end()
			op.detached = true
			_, _ = op.emit(event, payload) // it fails only by being aborted
		}
	})
	if !queued {
		return api.Errorf(api.Busy, "more than %d posted events are waiting", serial.Limit)
	}
	return nil
}

// announce posts an event that an extension's own call gives rise to.
func (x *extension) announce(event string, payload *api.Object) {
	var heard bool
	x.session.locked(func() {
		heard = len(x.generation.handlersOf(event)) > 0 && x.generation.Phase() > lifecycle.Loading
	})
	if heard {
		if err := x.session.Post(event, payload); err != nil {
			x.fail(event, err)
		}
	}
}

func errNoEvent(name string) error { return api.Errorf(api.NotFound, "there is no event %q", name) }

func (g *generation) handlersOf(event string) []*handler {
	return gather(g, func(x *extension) []*handler { return x.handlers[event] })
}

func (op *operation) emit(event string, payload *api.Object) (api.Outcome, error) {
	s := op.session
	rule, known := s.profile.Events[event]
	if !known {
		return api.Outcome{}, errNoEvent(event)
	} else if !rule.Fires() {
		return api.Outcome{}, nil
	}
	d := &dispatch{operation: op, event: event, payload: api.NewObject(payload.Len()+1).Set("type", event)}
	for key, value := range payload.All() {
		if key != "type" {
			d.payload.Set(key, value)
		}
	}
	s.locked(func() { d.queue = op.generation.handlersOf(event) })
	var outcome api.Outcome
	if fold := stubs.Fold(folds{}, rule.Fold); fold != nil {
		outcome = fold(d)
	} else {
		for h := range d.handlers() {
			d.call(h, d.payload, readNothing)
		}
	}
	if op.ctx.Err() != nil {
		return api.Outcome{}, context.Cause(op.ctx)
	} else if d.err != nil {
		return api.Outcome{}, d.err
	}
	return outcome, nil
}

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
	s, inv := d.session, d.invocation(h.extension)
	inv.systemPrompt = d.systemPrompt
	inv.limitAsHandler()

	var watched api.Value
	var began atomic.Bool
	value, err := inv.run(func() (api.Value, error) {
		began.Store(true)
		if h.function == nil {
			return nil, &api.Error{Name: "TypeError", Message: "the handler of " + d.event + " is not a function"}
		}
		if field := s.engine.contract.Dialect.Events[d.event].Signal; field != "" {
			payload = payload.Clone().Set(field, inv.scope.Signal())
		}
		if want.field != "" {
			watched = h.extension.generation.js.Share(payload.Get(want.field))
			payload = payload.Clone().Set(want.field, watched)
		}
		return h.function.Call(payload, inv.context("Context"))
	}, func(result api.Value, thrown error) (api.Value, error) {
		r := reply{err: thrown}
		if thrown == nil && want.result {
			r.result, r.err = api.Detach(result)
		}
		if r.object().List(want.field) != nil {
			return r, nil // a returned list replaces the one that may have been edited, so that needs no copy
		}
		var err error
		if r.edited, err = api.Detach(watched); r.err == nil && err != nil {
			r = reply{err: err}
		}
		return r, nil
	})
	r, settled := value.(reply)
	if !settled {
		r.err = err
	}
	switch {
	case r.err == nil || d.ctx.Err() != nil:
	case !settled && api.CodeOf(err) == api.TimedOut:
		timeout := stubs.HandlerTimeout(d.event, d.event, inv.scope.Budget.String())
		if inv.asked.Load() && s.profile.Has(stubs.DialogTimeCounted) {
			timeout.Message += stubs.Dialect().SettingHint("the wait for a dialog does not count",
				stubs.DialogTimeCounted)
		}
		h.extension.report(timeout)
	default:
		h.extension.fail(d.event, r.err)
	}
	return r, began.Load()
}
