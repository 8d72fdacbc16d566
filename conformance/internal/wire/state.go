package wire

import (
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/conformance/internal/match"
	"github.com/pikit-dev/pikit/conformance/internal/model"
	"github.com/pikit-dev/pikit/spec"
)

// startingState is what a host would push for a case's flags, models and settings.
func startingState(c *spec.Case) *api.Object {
	state := &api.Object{}
	if c.Flags != nil {
		state.Set("flags", flagValues(c.Flags))
	}
	if c.Settings != nil {
		state.Set("settings", c.Settings)
	}
	var models []api.Value
	for _, given := range c.Models {
		models = append(models, match.Merged(api.ObjectOf("provider", model.Provider), given))
	}
	if len(models) > 0 {
		state.Set("model", models[0]).Set("models", models)
	}
	return state
}

// flagValues reads --name, --name=value and --name value.
func flagValues(words []string) *api.Object {
	values, last := &api.Object{}, ""
	for _, word := range words {
		flag, isFlag := strings.CutPrefix(word, "--")
		switch name, value, hasValue := strings.Cut(flag, "="); {
		case !isFlag:
			values.Set(last, word)
		case hasValue:
			values.Set(name, value)
		default:
			values.Set(name, true)
			last = name
		}
	}
	return values
}
