package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/api"
)

// ErrFinished is why a scope retires when its work simply ended.
var ErrFinished = &api.Error{
	Code: api.Aborted, Name: "AbortError", Message: "the handler, tool or command has finished",
}

// Owner is whom a scope works for.
type Owner interface {
	// Report records a diagnostic against the extension that is running.
	Report(api.Diagnostic)
}

// Scope is one invocation of a handler, tool, command or factory. It follows
// the invocation's awaits and timers, owns its AbortSignal, and retires once.
type Scope struct {
	Owner Owner
	// Extension names the extension that a [Fault] in this scope is blamed on.
	Extension string
	// Lingers keeps the signal from aborting when the work ends normally.
	Lingers bool
	// Budget, if set, retires the scope that long after its work began on the
	// loop, so that waiting behind another extension's work costs it nothing.
	Budget time.Duration
	// Excused, if set, is a clock of the time that does not count against the budget.
	Excused func() time.Duration

	engine     *VM
	ctx        context.Context
	cancel     context.CancelCauseFunc
	controller atomic.Pointer[goja.Object]
	signalled  sync.Once
	timer      atomic.Pointer[time.Timer]
}

// NewScope makes a scope that retires when ctx ends, if it has not before.
func (e *VM) NewScope(ctx context.Context, owner Owner) *Scope {
	s := &Scope{Owner: owner, engine: e}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	return s
}

// Scope returns the running scope, or nil. Loop only.
func (e *VM) Scope() *Scope { return e.frame.scope }

// Context ends when the scope retires. Its cause says why.
func (s *Scope) Context() context.Context { return s.ctx }

// Interrupted reports whether the scope retired before its work ended.
func (s *Scope) Interrupted() bool {
	return s.ctx.Err() != nil && !errors.Is(context.Cause(s.ctx), ErrFinished)
}

// Retire ends the scope. Its signal aborts before any task that is posted later.
func (s *Scope) Retire(cause error) {
	s.cancel(cause)
	if timer := s.timer.Swap(nil); timer != nil {
		timer.Stop()
	}
	if controller := s.controller.Load(); controller != nil && s.aborts() {
		s.signalled.Do(func() { s.engine.post(task{frame{scope: s}, func() { s.abort(controller) }}) })
	}
}

// startClock retires the scope once it has spent its budget.
func (s *Scope) startClock() {
	excused := func() time.Duration { return 0 }
	if s.Excused != nil {
		excused = s.Excused
	}
	began, excusedBefore := time.Now(), excused()
	var check func()
	check = func() {
		left := s.Budget - time.Since(began) + excused() - excusedBefore
		if left > 0 && s.ctx.Err() == nil {
			s.timer.Store(time.AfterFunc(max(left, watchTick), check))
			return
		}
		s.Retire(&api.Error{
			Code: api.TimedOut, Name: "AbortError", Message: fmt.Sprintf("it did not finish within %s", s.Budget),
		})
	}
	s.timer.Store(time.AfterFunc(s.Budget, check))
}

func (s *Scope) aborts() bool { return s.ctx.Err() != nil && (!s.Lingers || s.Interrupted()) }

func (s *Scope) abort(controller *goja.Object) {
	reason := &api.Error{Name: "AbortError", Message: context.Cause(s.ctx).Error()}
	CallMethod(s.engine, controller, "abort", s.engine.NewError(reason))
}

// Signal returns the scope's AbortSignal. Loop only.
func (s *Scope) Signal() api.Value {
	controller := s.controller.Load()
	if controller == nil {
		var err error
		controller, err = s.engine.vm.New(s.engine.vm.Get("AbortController"))
		s.engine.Check(err)
		s.controller.Store(controller)
	}
	if s.aborts() { // at once, in case the task that Retire posted is still queued
		s.abort(controller)
	}
	return s.engine.FromJS(controller.Get("signal"))
}

type outcome struct {
	value api.Value
	err   error
}

// Run calls start on the loop and awaits what it returns. finish, on the loop
// too, then copies what it needs out of JavaScript; nil copies the result. Run
// returns early if the scope retires, and always leaves it retired.
func (s *Scope) Run(
	start func() (api.Value, error), finish func(api.Value, error) (api.Value, error),
) (api.Value, error) {
	e, done := s.engine, make(chan outcome, 1)
	settle := func(value api.Value, err error) {
		if s.ctx.Err() != nil {
			return // the scope has ended, so a promise that settles now is ignored
		}
		if finish != nil {
			value, err = finish(value, err)
		} else if err == nil {
			value, err = api.Detach(value)
		}
		// Promise jobs that are queued already still belong to the invocation.
		e.afterTask = append(e.afterTask, func() {
			if s.ctx.Err() == nil {
				done <- outcome{value, err}
				s.Retire(ErrFinished)
			}
		})
	}
	e.post(task{frame{scope: s}, func() {
		if s.ctx.Err() != nil {
			return
		} else if s.Budget > 0 {
			s.startClock()
		}
		e.await(start, settle)
	}})

	var result outcome
	select {
	case result = <-done:
		s.Retire(ErrFinished)
		return result.value, result.err
	case <-s.ctx.Done():
		result.err = context.Cause(s.ctx)
	case <-e.ctx.Done():
		result.err = context.Cause(e.ctx)
	}
	s.Retire(result.err)
	if !s.Interrupted() {
		result = <-done
	}
	return result.value, result.err
}

func (e *VM) await(start func() (api.Value, error), settle func(api.Value, error)) {
	var value api.Value
	var err error
	if thrown := e.try(func() { value, err = start() }); thrown != nil {
		err = thrown
	}
	if _, mayBePromise := value.(api.Live); err != nil || !mayBePromise {
		settle(value, err)
		return
	}
	pending := e.ToJS(value)
	if result, done := fulfilled(pending); done {
		settle(e.FromJS(result), nil)
		return
	}
	_, err = e.helpers.settle(nil, pending,
		e.vm.ToValue(func(call goja.FunctionCall) goja.Value { settle(e.FromJS(call.Argument(0)), nil); return nil }),
		e.vm.ToValue(func(call goja.FunctionCall) goja.Value { settle(nil, e.GoError(call.Argument(0))); return nil }))
	e.Check(err)
}

// fulfilled reads a promise that has its result already, as that of an async
// function with no await has. That costs a fraction of subscribing to it.
func fulfilled(value goja.Value) (result goja.Value, done bool) {
	if value.ExportType() != reflect.TypeFor[*goja.Promise]() {
		return nil, false
	}
	promise := value.Export().(*goja.Promise)
	return promise.Result(), promise.State() == goja.PromiseStateFulfilled
}
