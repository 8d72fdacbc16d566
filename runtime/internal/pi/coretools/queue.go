package coretools

import (
	"context"
	"sync"

	"github.com/pikit-dev/pikit/runtime/files"
)

// queues holds the last turn that was taken on each file, for the whole process.
var queues struct {
	sync.Mutex
	last map[string]*Turn
}

// Turn is a place in the queue of those who want to change one file.
type Turn struct {
	file     string
	previous <-chan struct{}
	finished chan struct{}
	once     sync.Once
}

// Enqueue takes the next turn on the file at an absolute path, by whichever of its links.
func Enqueue(path string) *Turn {
	turn := &Turn{file: files.RealPath(path), finished: make(chan struct{})}
	queues.Lock()
	defer queues.Unlock()
	if queues.last == nil {
		queues.last = map[string]*Turn{}
	} else if last := queues.last[turn.file]; last != nil {
		turn.previous = last.finished
	}
	queues.last[turn.file] = turn
	return turn
}

// Wait returns when all earlier turns are done, or when ctx ends.
func (t *Turn) Wait(ctx context.Context) {
	if t.previous != nil {
		select {
		case <-t.previous:
		case <-ctx.Done():
		}
	}
}

// Done ends the turn, or gives it up. Later turns still wait for earlier ones.
func (t *Turn) Done() {
	t.once.Do(func() {
		go func() {
			t.Wait(context.Background())
			queues.Lock()
			defer queues.Unlock()
			close(t.finished)
			if queues.last[t.file] == t {
				delete(queues.last, t.file)
			}
		}()
	})
}
