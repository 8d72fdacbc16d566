package session

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/pikit-dev/pikit/api"
)

const maxQueued = 1000

// queued is a message that waits for the agent.
type queued struct {
	id      string
	message *api.Object
	// steers lets it into the running turn.
	steers bool
	// source is set while the input event is still to be fired for it.
	source string
}

// queue is the work that waits. Its methods need the session's mu.
type queue struct {
	messages    []queued
	compactions []*compactionRequest
}

func (q *queue) hasMessages() bool { return len(q.messages) > 0 }

// takeSteering removes and returns the messages that steer.
func (q *queue) takeSteering() (taken []queued) {
	q.messages = slices.DeleteFunc(q.messages, func(item queued) bool {
		if item.steers {
			taken = append(taken, item)
		}
		return item.steers
	})
	return taken
}

// take removes and returns what the next prompt consists of.
func (q *queue) take() []queued {
	taken := q.takeSteering()
	if taken == nil && q.hasMessages() {
		taken, q.messages = []queued{q.messages[0]}, q.messages[1:]
	}
	return taken
}

func (q *queue) prioritize(id string) {
	if i := slices.IndexFunc(q.messages, func(item queued) bool { return item.id == id }); i >= 0 {
		q.messages[i].steers = true
	}
}

// remove reports whether the message was still waiting.
func (q *queue) remove(id string) bool {
	before := len(q.messages)
	q.messages = slices.DeleteFunc(q.messages, func(item queued) bool { return item.id == id })
	return len(q.messages) < before
}

func (s *Agent) enqueue(item queued) (id string, err error) {
	s.mu.Lock()
	switch {
	case s.closed:
		err = errClosed
	case len(s.queue.messages) >= maxQueued:
		err = api.Errorf(api.Busy, "%d messages are queued already", maxQueued)
	default:
		item.id = rand.Text()
		s.queue.messages = append(s.queue.messages, item)
		s.wake()
	}
	c := s.current
	s.mu.Unlock()
	c.tryPush()
	return item.id, err
}

// wake begins a run if there is work and nothing is in the way. The caller holds mu.
func (s *Agent) wake() {
	hasWork := s.queue.hasMessages() && !s.paused || len(s.queue.compactions) > 0
	if !hasWork || s.run != nil || s.holds > 0 || s.closed {
		return
	}
	r := &run{conversation: s.current, done: make(chan struct{})}
	r.ctx, r.cancel = context.WithCancelCause(context.Background())
	s.run, r.busy = r, true
	go r.drive()
}

// release undoes one hold.
func (s *Agent) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holds--
	s.wake()
}
