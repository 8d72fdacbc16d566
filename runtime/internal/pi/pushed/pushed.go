// Package pushed accumulates the state that a host pushes for a session.
package pushed

import (
	"reflect"

	"github.com/pikit-dev/pikit/api/wire"
)

// Merge applies a change, so that pushing the result alone has the effect of pushing both.
func Merge(state *wire.State, change wire.State) {
	if change.Entries != nil {
		state.NewEntries = nil
	}
	if change.Entries != nil || change.NewEntries != nil {
		state.LeafID = nil // the leaf moves to the last entry, unless the change names one
	}
	if change.ActiveTools != nil {
		state.ChosenTools = nil
	}
	state.NewEntries, change.NewEntries = append(state.NewEntries, change.NewEntries...), nil
	current := reflect.ValueOf(state).Elem()
	for field, value := range reflect.ValueOf(change).Fields() {
		if !value.IsZero() {
			current.Field(field.Index[0]).Set(value)
		}
	}
}
