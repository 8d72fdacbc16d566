package api

import (
	"context"
)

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

// Caller sends one request over the wire.
type Caller func(ctx context.Context, method string, params Value) (Value, error)
