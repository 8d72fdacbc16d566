package surface

import "github.com/pikit-dev/pikit/api"

// Stream is an async iterable that ends at once, with a result() method that
// resolves to Result. It is the neutral value of members that return streams.
type Stream struct{ Result api.Value }

// LiveValue implements [Live].
func (Stream) LiveValue() {}

// Returns makes a function that ignores its arguments and gives result.
func Returns(result api.Value) api.Native {
	return func([]api.Value) (api.Value, error) { return result, nil }
}

// Argument makes a function that gives back its nth argument, counted from 1.
func Argument(n int) api.Native {
	return func(args []api.Value) (api.Value, error) {
		if n > len(args) {
			return nil, nil
		}
		return args[n-1], nil
	}
}

// Set is a JavaScript Set of texts.
type Set []string

// LiveValue implements [api.Live].
func (Set) LiveValue() {}
