// Package lines reads and writes streams that have one JSON value on each line.
package lines

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/pikit-dev/pikit/api"
)

// backlog is how many bytes may wait for a reader before a writer has to.
const backlog = 64 << 20

// Read yields each line that is not blank, without its ending. For one of more than limit bytes it
// yields an error, and goes on with the next. It ends when in does, for whatever reason.
func Read(in io.Reader, limit int) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		reader := bufio.NewReader(in)
		for ended := false; !ended; {
			var line []byte
			size, err := 0, bufio.ErrBufferFull
			for errors.Is(err, bufio.ErrBufferFull) {
				var part []byte
				part, err = reader.ReadSlice('\n')
				size += len(bytes.TrimSuffix(part, []byte("\n")))
				if size <= limit {
					line = append(line, part...)
				}
			}
			ended, line = err != nil, bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
			if size > limit && !yield(nil, fmt.Errorf("a line may have at most %d bytes", limit)) {
				return
			} else if size <= limit && len(line) > 0 && !yield(line, nil) {
				return
			}
		}
	}
}

// Writer writes values in order, on a goroutine of its own, so that a slow reader does not hold up
// whoever has something to say. It is safe for concurrent use.
type Writer struct {
	failed, ended chan struct{}

	mu      sync.Mutex
	changed *sync.Cond
	waiting []byte
	closed  bool
	err     error
}

// NewWriter returns a writer to out. The caller must call Close.
func NewWriter(out io.Writer) *Writer {
	w := &Writer{failed: make(chan struct{}), ended: make(chan struct{})}
	w.changed = sync.NewCond(&w.mu)
	go w.drain(out)
	return w
}

// Write adds a line, unless the writer has failed or is closed.
func (w *Writer) Write(value any) {
	line, err := api.MarshalJSON(value)
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.waiting) > backlog && w.err == nil {
		w.changed.Wait()
	}
	if err != nil {
		w.fail(err)
	} else if w.err == nil && !w.closed {
		w.waiting = append(append(w.waiting, line...), '\n')
		w.changed.Broadcast()
	}
}

func (w *Writer) fail(err error) {
	if w.err == nil {
		w.err = fmt.Errorf("cannot write the output: %w", err)
		close(w.failed)
		w.changed.Broadcast()
	}
}

func (w *Writer) drain(out io.Writer) {
	defer close(w.ended)
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.waiting) > 0 || !w.closed {
		if len(w.waiting) == 0 {
			w.changed.Wait()
			continue
		}
		data := w.waiting
		w.waiting = nil
		w.changed.Broadcast()
		w.mu.Unlock()
		_, err := out.Write(data)
		w.mu.Lock()
		if err != nil {
			w.fail(err)
			return
		}
	}
}

// Failed is closed once a value could not be written.
func (w *Writer) Failed() <-chan struct{} { return w.failed }

// Close waits until all that was added has been written, and returns the first failure.
func (w *Writer) Close() error {
	w.mu.Lock()
	w.closed = true
	w.changed.Broadcast()
	w.mu.Unlock()
	<-w.ended
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}
