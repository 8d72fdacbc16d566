// Package serial runs jobs one after another, without holding up whoever adds them.
package serial

import (
	"context"
	"sync"
	"time"
)

const (
	// Patience is how long a job holds up the next. It keeps a host that hangs,
	// or that calls back into the session and waits, from stopping everything.
	Patience = time.Second
	// Limit is how many jobs may wait.
	Limit = 10_000
)

// Queue has a goroutine only while it has jobs. Its zero value is ready.
type Queue struct {
	// Inline has Add run its job at once, for jobs that never block.
	Inline   bool
	mu       sync.Mutex
	jobs     []func()
	draining bool
	added    Mark
}

// Mark is a point in a queue's history.
type Mark int

// Add queues a job, and reports false if the queue is full.
func (q *Queue) Add(job func()) bool {
	if q.Inline {
		job()
		return true
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.jobs) >= Limit {
		return false
	}
	q.added++
	q.push(job)
	return true
}

// Force queues a job that must not be lost, even past the limit.
func (q *Queue) Force(job func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.added++
	q.push(job)
}

func (q *Queue) push(job func()) {
	q.jobs = append(q.jobs, job)
	if !q.draining {
		q.draining = true
		go q.drain()
	}
}

// Mark returns the present point.
func (q *Queue) Mark() Mark {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.added
}

// Flush waits for the jobs queued so far, unless none was added after since.
func (q *Queue) Flush(ctx context.Context, since Mark) {
	q.mu.Lock()
	if !q.draining || q.added == since {
		q.mu.Unlock()
		return
	}
	reached := make(chan struct{})
	q.push(func() { close(reached) })
	q.mu.Unlock()
	select {
	case <-reached:
	case <-ctx.Done():
	}
}

func (q *Queue) drain() {
	for job := q.next(); job != nil; job = q.next() {
		done := make(chan struct{})
		go func() {
			defer close(done)
			job()
		}()
		select {
		case <-done:
		case <-time.After(Patience):
		}
	}
}

func (q *Queue) next() func() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.draining = len(q.jobs) > 0
	if !q.draining {
		q.jobs = nil
		return nil
	}
	job := q.jobs[0]
	q.jobs[0], q.jobs = nil, q.jobs[1:]
	return job
}
