package serial

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestEachAddersJobsRunInItsOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q Queue
		var adding sync.WaitGroup
		ran := map[int][]int{} // the race detector objects if two jobs overlap
		for adder := range 4 {
			adding.Go(func() {
				for i := range 100 {
					q.Add(func() { ran[adder] = append(ran[adder], i) })
				}
			})
		}
		adding.Wait()
		q.Flush(t.Context(), 0)
		for adder := range 4 {
			if len(ran[adder]) != 100 || !slices.IsSorted(ran[adder]) {
				t.Errorf("adder %d: %v", adder, ran[adder])
			}
		}
	})
}

func TestAJobThatHangsHoldsUpTheNextOnlyForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q Queue
		began := time.Now()
		q.Add(func() { <-t.Context().Done() })
		q.Flush(t.Context(), q.Mark())
		if waited := time.Since(began); waited != 0 {
			t.Errorf("a flush with nothing new waited %s", waited)
		}
		q.Flush(t.Context(), 0)
		if waited := time.Since(began); waited != Patience {
			t.Errorf("waited %s", waited)
		}
	})
}

func TestAFullQueueTakesOnlyForcedJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q Queue
		release, accepted, ran := make(chan struct{}), 0, 0
		q.Add(func() { <-release })
		synctest.Wait()
		for q.Add(func() { ran++ }) {
			accepted++
		}
		q.Force(func() { ran++ })
		close(release)
		q.Flush(t.Context(), 0)
		if accepted != Limit || ran != Limit+1 {
			t.Errorf("%d were accepted, and %d ran", accepted, ran)
		}
	})
}
