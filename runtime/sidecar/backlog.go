package sidecar

import (
	"bytes"
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// maxBacklog is how much output may wait for a host that does not read.
	maxBacklog = 256 << 20
	// chunkSize is small enough that a slow reader shows progress.
	chunkSize = 16 << 10
)

// backlog writes to out on a goroutine of its own. A host that stops reading can then
// keep the server neither from seeing the end of its input nor from closing its sessions.
type backlog struct {
	out io.Writer

	mu      sync.Mutex
	waiting bytes.Buffer
	// emptied is closed when the writing goroutine ends, and is nil while there is none.
	emptied  chan struct{}
	progress time.Time
	err      error
}

func (b *backlog) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err == nil && b.waiting.Len() > maxBacklog {
		b.err = fmt.Errorf("the host has left more than %d MiB of output unread", maxBacklog>>20)
	}
	if b.err != nil {
		return 0, b.err
	}
	b.waiting.Write(data)
	if b.emptied == nil {
		b.emptied, b.progress = make(chan struct{}), time.Now()
		go b.drain()
	}
	return len(data), nil
}

func (b *backlog) drain() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.err == nil && b.waiting.Len() > 0 {
		chunk := bytes.Clone(b.waiting.Next(chunkSize))
		b.mu.Unlock()
		_, err := b.out.Write(chunk)
		b.mu.Lock()
		if err != nil {
			b.err = err
		}
		b.progress = time.Now()
	}
	close(b.emptied)
	b.emptied, b.waiting = nil, bytes.Buffer{}
}

// flush waits for as long as the host goes on reading. It gives up once that has
// read nothing for closingTime, counted from ended at the earliest.
func (b *backlog) flush(ended time.Time) error {
	for {
		b.mu.Lock()
		emptied, patience := b.emptied, max(time.Until(b.progress), time.Until(ended))+closingTime
		if emptied != nil && b.err == nil && patience <= 0 {
			b.err = fmt.Errorf("the host read nothing for %s, so the rest of the output is dropped", closingTime)
		}
		err := b.err
		b.mu.Unlock()
		if emptied == nil || err != nil {
			return err
		}
		select {
		case <-emptied:
		case <-time.After(patience):
		}
	}
}
