package pi

import (
	"maps"
	"slices"

	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	"github.com/pikit-dev/pikit/runtime/internal/pi/entries"
	"github.com/pikit-dev/pikit/runtime/internal/pi/pushed"
)

// agentMode is the host's mode in which every tool may run.
const agentMode = "agent"

// state is all that the host has pushed, and what extensions changed of it.
// Its pointer fields that have a default are never nil.
type state struct {
	wire.State
	log *entries.Log
	// chosen holds the tools that were switched on or off by name.
	chosen map[string]bool
	// order is that of the active tools, as they were switched on.
	order    []string
	approved []approvedCall
	// becameIdle is closed when the running turn ends.
	becameIdle chan struct{}
	// turnScopes own the signals that were handed out during the running turn.
	turnScopes map[follower]*engine.Scope
	// statuses holds the last request for each status line that is showing.
	statuses []wire.UIParams
	// openDialogs counts dialogs, and firstDialog is the one that began the wait.
	openDialogs int
	firstDialog wire.UIRequest
}

func newState(hasUI bool) state {
	return state{log: &entries.Log{}, State: wire.State{
		Idle: new(true), PendingMessages: new(false), HasUI: &hasUI, ProjectTrusted: new(true), DeferTools: new(false),
		SystemPrompt: new(""), EditorText: new(""), Name: new(""), ThinkingLevel: "off", Mode: agentMode,
	}}
}

func (st *state) apply(change wire.State) {
	if change.Entries != nil {
		st.log = &entries.Log{}
	}
	st.log.Add(slices.Concat(change.Entries, change.NewEntries)...)
	if change.LeafID != nil {
		st.log.MoveTo(*change.LeafID)
	}
	if change.ActiveTools != nil || change.ChosenTools != nil {
		st.chosen, st.order = maps.Clone(change.ChosenTools), nil
	}
	change.Entries, change.NewEntries = nil, nil // the log holds them
	pushed.Merge(&st.State, change)
	if !*st.Idle && st.becameIdle == nil {
		st.becameIdle, st.turnScopes = make(chan struct{}), map[follower]*engine.Scope{}
	} else if *st.Idle && st.becameIdle != nil {
		close(st.becameIdle)
		st.becameIdle, st.turnScopes, st.approved = nil, nil, nil
	}
}

// optional returns nil for "", which JavaScript then sees as undefined or null.
func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
