// Package typed turns the structs of the generated packages into values, and back.
package typed

import (
	"context"
	"fmt"

	"github.com/pikit-dev/pikit/api"
)

// Emit dispatches the struct that payload points to, writes in-place edits
// back to it, and decodes the folded result.
func Emit[R any](ctx context.Context, to api.Emitter, event string, payload any) (result R, err error) {
	encoded, err := api.Encode(payload)
	if err != nil {
		return result, err
	}
	fields, _ := encoded.(*api.Object)
	outcome, err := to.Emit(ctx, event, fields)
	if err == nil && outcome.Edited != nil {
		err = api.Decode(outcome.Edited, payload)
	}
	if err != nil {
		return result, err
	}
	if err := api.Decode(outcome.Result, &result); err != nil {
		return result, fmt.Errorf("a %s handler's result: %w", event, err)
	}
	return result, nil
}

// Call encodes params, sends them and decodes the answer.
func Call[R any](
	ctx context.Context, call func(context.Context, string, api.Value) (api.Value, error), method string, params any,
) (result R, err error) {
	value, err := api.Encode(params)
	if err == nil {
		value, err = call(ctx, method, value)
	}
	if err == nil {
		err = api.Decode(value, &result)
	}
	return result, err
}

// Serve decodes params, runs handle and encodes its answer.
func Serve[P, R any](
	ctx context.Context, method string, params api.Value, handle func(context.Context, P) (R, error),
) (api.Value, error) {
	if handle == nil { // a host's struct of functions may leave one out
		return nil, api.Errorf(api.NotSupported, "%s is not available here", method)
	}
	var decoded P
	if err := api.Decode(params, &decoded); err != nil {
		return nil, api.Errorf(api.InvalidArgument, "%s: %v", method, err)
	}
	result, err := handle(ctx, decoded)
	if err != nil {
		return nil, err
	}
	return api.Encode(result)
}

// CallVoid is [Call] for a method with no result.
func CallVoid(
	ctx context.Context, call func(context.Context, string, api.Value) (api.Value, error), method string, params any,
) error {
	_, err := Call[api.Value](ctx, call, method, params)
	return err
}

// ServeVoid is [Serve] for a method with no result. It answers {}, which
// leaves room for fields.
func ServeVoid[P any](
	ctx context.Context, method string, params api.Value, handle func(context.Context, P) error,
) (api.Value, error) {
	if handle == nil {
		return Serve[P, struct{}](ctx, method, params, nil)
	}
	return Serve(ctx, method, params, func(ctx context.Context, decoded P) (struct{}, error) {
		return struct{}{}, handle(ctx, decoded)
	})
}
