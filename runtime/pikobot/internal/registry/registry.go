// Package registry keeps the state of each module, and tables of what the modules have
// registered. One lock covers both, so a module that is being unloaded can register nothing more.
package registry

import (
	"slices"
	"sync"
)

// The states of a module.
const (
	Loading  = "loading"
	Active   = "active"
	Stopping = "stopping"
	Disabled = "disabled"
	Skipped  = "skipped"
	Failed   = "failed"
)

// Registry is the lock that members and tables share. Its zero value is ready.
type Registry struct{ mu sync.Mutex }

// Member is one module in a registry.
type Member struct {
	registry       *Registry
	state, failure string
}

// Join returns a new member. failure says why the module last failed, or is empty.
func (r *Registry) Join(state, failure string) *Member { return &Member{r, state, failure} }

// State returns the member's state, and why it last failed.
func (m *Member) State() (state, failure string) {
	m.registry.mu.Lock()
	defer m.registry.mu.Unlock()
	return m.state, m.failure
}

// Is reports whether the member is in one of the states.
func (m *Member) Is(states ...string) bool {
	state, _ := m.State()
	return slices.Contains(states, state)
}

// SetState changes both of the values that [Member.State] returns.
func (m *Member) SetState(state, failure string) {
	m.registry.mu.Lock()
	defer m.registry.mu.Unlock()
	m.state, m.failure = state, failure
}

// Stop moves a loading or active member to [Stopping], and reports whether it was one.
func (m *Member) Stop() bool {
	m.registry.mu.Lock()
	defer m.registry.mu.Unlock()
	running := m.running()
	if running {
		m.state = Stopping
	}
	return running
}

func (m *Member) running() bool { return m.state == Loading || m.state == Active }
