package api

import "context"

// Live marks a value that is not data: it crosses the boundary by identity
// and has no JSON form. Only authors of a runtime meet these.
type Live interface{ LiveValue() }

// Ref is an object that stays in JavaScript. Its methods may be called only
// on the goroutine that runs JavaScript.
type Ref interface {
	Live
	// Get reads a property. An object comes back as another Ref.
	Get(key string) (Value, error)
	// Items returns the elements of an array, and false for any other object.
	Items() ([]Value, bool, error)
	// Copy detaches the object from JavaScript. Functions in it stay live.
	Copy() (Value, error)
}

// Func is a JavaScript function. It remembers the object that it was read
// from, and is called with that as `this`.
type Func interface {
	Ref
	// Call runs the function and does not await what it returns.
	Call(args ...Value) (Value, error)
}

// Raw receives an argument as it is, with no copy: a primitive or a [Ref].
type Raw struct{ Value Value }

// Native is a Go function that JavaScript can call. Objects arrive as [Ref].
type Native func(args []Value) (Value, error)

// LiveValue implements [Live].
func (Native) LiveValue() {}

// Task is the slow part of an asynchronous member. It runs on a goroutine of
// its own, and JavaScript sees a promise of its result.
type Task[T any] func(ctx context.Context) (T, error)

// LiveValue implements [Live].
func (Task[T]) LiveValue() {}

// Done returns a task that has its result already.
func Done[T any](result T) Task[T] {
	return func(context.Context) (T, error) { return result, nil }
}
