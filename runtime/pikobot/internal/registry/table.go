package registry

import (
	"errors"
	"slices"
)

// ErrStopped refuses a registration by a member that is neither loading nor active.
var ErrStopped = errors.New("the module has been unloaded")

// Table lists registrations of one kind, in order. Those of a nil member are the runtime's own.
type Table[T any] struct {
	registry *Registry
	conflict func(added, held T) error
	rows     []row[T]
}

type row[T any] struct {
	member *Member
	value  T
}

// NewTable returns an empty table. conflict gives the error for two values that cannot both be
// in it, and nil for any other pair. It is called with the registry locked.
func NewTable[T any](r *Registry, conflict func(added, held T) error) *Table[T] {
	return &Table[T]{registry: r, conflict: conflict}
}

// Add registers all of the values or none.
func (t *Table[T]) Add(m *Member, values ...T) error { return t.add(m, false, values) }

// Replace is [Table.Add], but takes the place of the member's earlier values.
func (t *Table[T]) Replace(m *Member, values ...T) error { return t.add(m, true, values) }

func (t *Table[T]) add(m *Member, replace bool, values []T) error {
	t.registry.mu.Lock()
	defer t.registry.mu.Unlock()
	if m != nil && !m.running() {
		return ErrStopped
	}
	next := slices.DeleteFunc(slices.Clone(t.rows), func(r row[T]) bool { return replace && r.member == m })
	for _, value := range values {
		for _, held := range next {
			if err := t.conflict(value, held.value); err != nil {
				return err
			}
		}
		next = append(next, row[T]{m, value})
	}
	t.rows = next
	return nil
}

// All lists every value, whatever the state of its member.
func (t *Table[T]) All() []T { return t.list(func(*Member) bool { return true }) }

// Active lists the runtime's own values and those of active members.
func (t *Table[T]) Active() []T {
	return t.list(func(m *Member) bool { return m == nil || m.state == Active })
}

func (t *Table[T]) list(keep func(*Member) bool) []T {
	t.registry.mu.Lock()
	defer t.registry.mu.Unlock()
	values := make([]T, 0, len(t.rows))
	for _, r := range t.rows {
		if keep(r.member) {
			values = append(values, r.value)
		}
	}
	return values
}

// Remove drops the values that match selects. It is called with the registry locked.
func (t *Table[T]) Remove(match func(T) bool) {
	t.registry.mu.Lock()
	defer t.registry.mu.Unlock()
	t.rows = slices.DeleteFunc(t.rows, func(r row[T]) bool { return match(r.value) })
}

// Drop removes all that a member has registered.
func (t *Table[T]) Drop(m *Member) {
	t.registry.mu.Lock()
	defer t.registry.mu.Unlock()
	t.rows = slices.DeleteFunc(t.rows, func(r row[T]) bool { return r.member == m })
}
