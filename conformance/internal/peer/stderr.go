package peer

import (
	"fmt"
	"strings"
	"sync"
)

// stderrKept is how much of the end of a case's stderr a failure shows.
const stderrKept = 16 << 10

// stderrTail keeps the end of what a program wrote during one case.
type stderrTail struct {
	overflow func()

	mu      sync.Mutex
	kept    []byte
	written int
}

func (t *stderrTail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data...)
	t.kept = t.kept[max(0, len(t.kept)-stderrKept):]
	t.written += len(data)
	if t.written > MostBytes {
		t.overflow()
	}
	return len(data), nil
}

func (t *stderrTail) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept, t.written = nil, 0
}

func (t *stderrTail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.ToValidUTF8(string(t.kept), "\ufffd")
	if dropped := t.written - len(t.kept); dropped > 0 {
		return fmt.Sprintf("[%d earlier bytes]\n%s", dropped, text)
	}
	return text
}
