package registry

import (
	"errors"
	"slices"
	"sync"
	"testing"
)

var errTaken = errors.New("taken")

func unique(added, held int) error {
	if added == held {
		return errTaken
	}
	return nil
}

func TestAConflictLeavesTheTableAsItWas(t *testing.T) {
	var r Registry
	table, first, second := NewTable(&r, unique), r.Join(Active, ""), r.Join(Active, "")
	if err := errors.Join(table.Add(first, 1), table.Add(second, 2)); err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{table.Add(second, 3, 1), table.Replace(second, 3, 1), table.Add(second, 4, 4)} {
		if !errors.Is(err, errTaken) || !slices.Equal(table.All(), []int{1, 2}) {
			t.Errorf("got %v and %v", err, table.All())
		}
	}
	if err := table.Replace(first, 1, 5); err != nil || !slices.Equal(table.All(), []int{2, 1, 5}) {
		t.Errorf("got %v and %v", err, table.All())
	}
}

func TestOnlyActiveMembersAreListed(t *testing.T) {
	var r Registry
	table, m := NewTable(&r, unique), r.Join(Loading, "")
	if err := errors.Join(table.Add(nil, 0), table.Add(m, 1)); err != nil {
		t.Fatal(err)
	}
	for state, want := range map[string][]int{Loading: {0}, Active: {0, 1}, Stopping: {0}} {
		m.SetState(state, "")
		if got := table.Active(); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", state, got, want)
		}
	}
}

func TestNothingOutlivesAMemberThatStopsWhileItRegisters(t *testing.T) {
	for range 200 {
		var r Registry
		table, m := NewTable(&r, unique), r.Join(Active, "")
		var adding sync.WaitGroup
		for i := range 4 {
			adding.Go(func() { _ = table.Add(m, i) })
		}
		m.Stop()
		table.Drop(m)
		adding.Wait()
		if left := table.All(); len(left) > 0 {
			t.Fatalf("left behind: %v", left)
		}
	}
}
