package api

import (
	"context"
	"fmt"
	"reflect"
)

// This file serves the generated dispatchers.

// ArgumentError says that JavaScript passed a member something it cannot take.
type ArgumentError struct {
	Member string
	Err    error
}

func (e *ArgumentError) Error() string { return e.Member + ": " + e.Err.Error() }
func (e *ArgumentError) Unwrap() error { return e.Err }

// Param names the variable that receives one argument.
type Param struct {
	Name   string
	Target any
}

// DecodeArguments stores args in params, by position.
func DecodeArguments(member string, args []Value, params ...Param) error {
	for i, p := range params[:min(len(params), len(args))] {
		d, argument := decoder{}, args[i]
		if tolerant, ok := argument.(Tolerant); ok {
			d, argument = decoder{tolerant.Skipped}, tolerant.Value
		}
		if _, err := d.part(argument, reflect.ValueOf(p.Target).Elem(), p.Name); err != nil {
			return &ArgumentError{member, err}
		}
	}
	return nil
}

// Reply encodes a member's result. A nil pointer becomes null.
func Reply[T any](result T, err error) (Value, error) {
	if err != nil {
		return nil, err
	}
	return Encode(result)
}

// ReplyOptional is [Reply] for a result whose absence is undefined.
func ReplyOptional[T any](result T, err error) (Value, error) {
	value, err := Reply(result, err)
	if value == Null {
		value = nil
	}
	return value, err
}

// ReplyLater wraps an asynchronous member's task so that reply encodes its result.
func ReplyLater[T any](task Task[T], err error, reply func(T, error) (Value, error)) (Value, error) {
	if err != nil {
		return nil, err
	}
	return Task[Value](func(ctx context.Context) (Value, error) { return reply(task(ctx)) }), nil
}

// Outcome is what dispatching an event produced.
type Outcome struct {
	// Result is the folded result, or nil when no handler gave one.
	Result Value `json:"result,omitzero"`
	// Edited holds the payload fields that handlers changed in place, where
	// the profile lets such edits count.
	Edited *Object `json:"edited,omitzero"`
}

// Emitter dispatches an event by name.
type Emitter interface {
	Emit(ctx context.Context, event string, payload *Object) (Outcome, error)
}

// EmitTyped dispatches the struct that payload points to, writes in-place edits
// back to it, and decodes the folded result.
func EmitTyped[R any](ctx context.Context, to Emitter, event string, payload any) (result R, err error) {
	encoded, err := Encode(payload)
	if err != nil {
		return result, err
	}
	fields, _ := encoded.(*Object)
	outcome, err := to.Emit(ctx, event, fields)
	if err == nil && outcome.Edited != nil {
		err = Decode(outcome.Edited, payload)
	}
	if err != nil {
		return result, err
	}
	if err := Decode(outcome.Result, &result); err != nil {
		return result, fmt.Errorf("a %s handler's result: %w", event, err)
	}
	return result, nil
}

// Caller sends one request over the wire.
type Caller func(ctx context.Context, method string, params Value) (Value, error)

// CallTyped encodes params, sends them and decodes the answer.
func CallTyped[R any](ctx context.Context, call Caller, method string, params any) (result R, err error) {
	value, err := Encode(params)
	if err == nil {
		value, err = call(ctx, method, value)
	}
	if err == nil {
		err = Decode(value, &result)
	}
	return result, err
}

// ServeTyped decodes params, runs handle and encodes its answer.
func ServeTyped[P, R any](ctx context.Context, method string, params Value, handle func(context.Context, P) (R, error)) (Value, error) {
	if handle == nil {
		return nil, Errorf(NotSupported, "%s is not available here", method)
	}
	var decoded P
	if err := Decode(params, &decoded); err != nil {
		return nil, Errorf(InvalidArgument, "%s: %v", method, err)
	}
	return Reply(handle(ctx, decoded))
}

// CallVoid is [CallTyped] for a method with no result.
func CallVoid(ctx context.Context, call Caller, method string, params any) error {
	_, err := CallTyped[Value](ctx, call, method, params)
	return err
}

// ServeVoid is [ServeTyped] for a method with no result. It answers {}, which
// leaves room for fields.
func ServeVoid[P any](ctx context.Context, method string, params Value, handle func(context.Context, P) error) (Value, error) {
	if handle == nil {
		return ServeTyped[P, struct{}](ctx, method, params, nil)
	}
	return ServeTyped(ctx, method, params, func(ctx context.Context, decoded P) (struct{}, error) {
		return struct{}{}, handle(ctx, decoded)
	})
}
