package surface

import (
	"context"

	"github.com/pikit-dev/pikit/api"
)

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

// Tolerant wraps an argument of which whatever has the wrong type is left out, and passed to Skipped.
type Tolerant struct {
	Value   api.Value
	Skipped func(error)
}

// DecodeArguments stores args in params, by position.
func DecodeArguments(member string, args []api.Value, params ...Param) error {
	for i, p := range params[:min(len(params), len(args))] {
		argument, isTolerant := args[i].(Tolerant)
		if !isTolerant {
			argument.Value = args[i]
		}
		if err := api.DecodeNamed(argument.Value, p.Target, p.Name, argument.Skipped); err != nil {
			return &ArgumentError{member, err}
		}
	}
	return nil
}

// Reply encodes a member's result. A nil pointer becomes null.
func Reply[T any](result T, err error) (api.Value, error) {
	if err != nil {
		return nil, err
	}
	return api.Encode(result)
}

// ReplyOptional is [Reply] for a result whose absence is undefined.
func ReplyOptional[T any](result T, err error) (api.Value, error) {
	value, err := Reply(result, err)
	if value == api.Null {
		value = nil
	}
	return value, err
}

// ReplyLater wraps an asynchronous member's task so that reply encodes its result.
func ReplyLater[T any](task api.Task[T], err error, reply func(T, error) (api.Value, error)) (api.Value, error) {
	if err != nil {
		return nil, err
	}
	return api.Task[api.Value](func(ctx context.Context) (api.Value, error) { return reply(task(ctx)) }), nil
}
