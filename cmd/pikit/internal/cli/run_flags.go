package cli

import (
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi"
)

// This file is --flag, which sets the flags that extensions declare.

func (f *sessionFlags) flagValues() (*api.Object, error) {
	values := &api.Object{}
	for _, flag := range f.flags {
		name, text, hasValue := strings.Cut(flag, "=")
		var value api.Value = true
		if hasValue {
			value = text
		}
		if earlier := values.Get(name); earlier != nil && earlier != value {
			return nil, usagef("--flag %s is given twice, with different values", name)
		}
		values.Set(name, value)
	}
	return values, nil
}

// checkFlags gives the engine's verdict on flags as an error of the command line.
func checkFlags(values *api.Object, engine *pi.Engine, catalog wire.Catalog) error {
	switch err := engine.CheckFlags(values, catalog); {
	case err == nil:
		return nil
	case api.CodeOf(err) == api.NotFound:
		return loadFailure{err, catalog}
	default:
		return usageError{err}
	}
}
