package driver

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"time"

	"github.com/pikit-dev/pikit/api"
)

const (
	// What a runtime may send during one case, on its output and on stderr each.
	mostMessages = 20_000
	mostBytes    = api.MaxMessageBytes

	// exitTime is how long a runtime gets to exit once its input has ended, and killTime once it is killed.
	exitTime = 2 * time.Second
	killTime = 5 * time.Second
)

// connection is one started runtime. It speaks JSON-RPC itself, because the kit
// must keep the order of the wire and see the bad messages that a library drops.
type connection struct {
	outbox chan []byte
	stderr stderrTail
	// broken ends, with a *Failure as its cause, when the runtime can be trusted no further.
	broken   context.Context
	breakOff context.CancelCauseFunc
	hangUp   func()
	kill     func()
	ended    chan struct{}

	mu             sync.Mutex
	host           *scriptedHost
	pending        map[float64]*call
	lastID         float64
	messages, size int
}

// call is a request to the runtime. Its answer may be read once done is closed.
type call struct {
	done  chan struct{}
	value api.Value
	err   error
}

func connect(runtime func(context.Context, io.Reader, io.Writer, io.Writer) error) *connection {
	runtimeIn, toRuntime := io.Pipe()
	fromRuntime, runtimeOut := io.Pipe()
	alive, stop := context.WithCancel(context.Background())
	c := &connection{
		outbox: make(chan []byte, mostMessages), pending: map[float64]*call{}, ended: make(chan struct{}),
		host: newScriptedHost(),
	}
	c.broken, c.breakOff = context.WithCancelCause(alive)
	c.stderr.overflow = func() {
		c.breakOff(failf(Flood, "the runtime wrote more than %d MiB to stderr in one case", mostBytes>>20))
	}
	c.hangUp = func() { _ = toRuntime.Close() }
	c.kill = func() {
		stop()
		_ = fromRuntime.Close()
	}
	go func() {
		defer close(c.ended)
		defer runtimeIn.Close()
		defer func() {
			if panicked := recover(); panicked != nil {
				fmt.Fprintf(&c.stderr, "panic: %v\n%s", panicked, debug.Stack())
				runtimeOut.CloseWithError(fmt.Errorf("panic: %v", panicked))
			}
		}()
		runtimeOut.CloseWithError(runtime(alive, runtimeIn, runtimeOut, &c.stderr))
	}()
	go c.write(toRuntime)
	go func() { c.breakOff(c.read(fromRuntime)) }()
	return c
}

// begin gives the runtime's requests to a new case's host.
func (c *connection) begin(host *scriptedHost) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.host, c.messages, c.size = host, 0, 0
	c.stderr.reset()
}

func (c *connection) write(to io.Writer) {
	for {
		select {
		case line := <-c.outbox:
			_, _ = to.Write(line) // the reader sees that the runtime has gone, and why
		case <-c.broken.Done():
			return
		}
	}
}

func (c *connection) send(message *api.Object) {
	line, err := api.MarshalJSON(message)
	if err != nil {
		c.breakOff(err)
		return
	}
	select {
	case c.outbox <- append(line, '\n'):
	default:
		c.breakOff(failf(Flood, "the runtime sends requests and does not read the answers"))
	}
}

func (c *connection) read(from io.Reader) *Failure {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, mostBytes)
	for lines.Scan() {
		if failure := c.receive(lines.Bytes()); failure != nil {
			return failure
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return failf(Flood, "the runtime wrote a line longer than %d MiB", mostBytes>>20)
	}
	return failf(Crash, "the runtime ended: %v", cmp.Or(lines.Err(), errors.New("it reported no error")))
}

func (c *connection) receive(line []byte) *Failure {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.messages, c.size = c.messages+1, c.size+len(line)
	if c.messages > mostMessages || c.size > mostBytes {
		return failf(Flood, "the runtime sent more than %d lines or %d MiB in one case", mostMessages, mostBytes>>20)
	}
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	if len(line) == 0 {
		return nil
	}
	m, err := parseMessage(line)
	if err != nil {
		return failf(Junk, "the runtime wrote a line that %v: %s", err, excerpt(line))
	}
	if m.method != "" {
		c.host.receive(m.method, m.params, func(result api.Value, code api.Code) {
			if m.id != nil {
				c.send(response(m.id, result, code))
			}
		})
		return nil
	}
	id, _ := m.id.(float64)
	asked := c.pending[id]
	if asked == nil {
		return failf(Junk, "the runtime answered a request that is not waiting: %s", excerpt(line))
	}
	delete(c.pending, id)
	asked.value, asked.err = m.result, m.err
	close(asked.done)
	return nil
}

// start sends a request. Requests and the host's answers leave in the order in which they are made.
func (c *connection) start(method string, params api.Value) *call {
	c.mu.Lock()
	defer c.mu.Unlock()
	started := &call{done: make(chan struct{})}
	c.lastID++
	c.pending[c.lastID] = started
	c.send(api.ObjectOf("jsonrpc", rpcVersion, "id", c.lastID, "method", method, "params", params))
	return started
}

// wait returns nil once ready yields, and otherwise the reason why it will not.
func (c *connection) wait(ctx context.Context, ready <-chan struct{}) error {
	select {
	case <-ready:
		return nil
	case <-ctx.Done():
	case <-c.broken.Done():
	}
	return c.fault(ctx)
}

func (c *connection) fault(ctx context.Context) error {
	return cmp.Or(context.Cause(c.broken), context.Cause(ctx))
}

// call is an [api.Caller].
func (c *connection) call(ctx context.Context, method string, params api.Value) (api.Value, error) {
	started := c.start(method, params)
	if err := c.wait(ctx, started.done); err != nil {
		return nil, err
	}
	return started.value, started.err
}

// close gives the runtime some time to exit, and then kills it.
func (c *connection) close(patience time.Duration) {
	if patience > 0 {
		c.hangUp()
		c.awaitEnd(patience)
	}
	// Killed before its input ends, it is still there to be asked for its children.
	c.kill()
	c.awaitEnd(killTime / 10)
	c.hangUp()
	c.awaitEnd(killTime)
}

func (c *connection) awaitEnd(limit time.Duration) {
	select {
	case <-c.ended:
	case <-time.After(limit):
	}
}
