package conformance

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/channel"

	"github.com/pikit-dev/pikit/api"
)

// Command returns the runtime that a program is.
func Command(name string, args ...string) Runtime {
	return func(ctx context.Context, in io.Reader, out, stderr io.Writer) error {
		cmd := exec.CommandContext(ctx, name, args...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = in, out, stderr, time.Second
		return cmd.Run()
	}
}

// connection is one started runtime.
type connection struct {
	client *jrpc2.Client
	host   atomic.Pointer[scriptedHost]
	stderr lockedBuffer
	stop   context.CancelFunc
	ended  chan struct{}
}

func connect(ctx context.Context, runtime Runtime) *connection {
	c := &connection{ended: make(chan struct{})}
	ctx, c.stop = context.WithCancel(ctx)
	runtimeIn, toRuntime := io.Pipe()
	fromRuntime, runtimeOut := io.Pipe()
	go func() {
		defer close(c.ended)
		err := runtime(ctx, runtimeIn, runtimeOut, &c.stderr)
		runtimeOut.CloseWithError(err)
		runtimeIn.CloseWithError(err)
	}()
	c.host.Store(newScriptedHost())
	c.client = jrpc2.NewClient(tap{channel.Line(fromRuntime, toRuntime), c}, &jrpc2.ClientOptions{
		OnCallback: func(ctx context.Context, request *jrpc2.Request) (any, error) {
			return c.host.Load().answer(ctx, request.ID())
		},
	})
	return c
}

// tap shows the host each request in the order of the wire, which jrpc2 does not keep.
type tap struct {
	channel.Channel
	connection *connection
}

func (t tap) Recv() ([]byte, error) {
	line, err := t.Channel.Recv()
	var message struct {
		ID     json.RawMessage
		Method string
		Params *api.Object
	}
	if json.Unmarshal(line, &message) == nil && message.Method != "" {
		t.connection.host.Load().receive(string(message.ID), message.Method, message.Params)
	}
	return line, err
}

func (c *connection) call(ctx context.Context, method string, params api.Value) (api.Value, error) {
	encoded, err := api.MarshalJSON(params)
	if err != nil {
		return nil, err
	}
	response, err := c.client.Call(ctx, method, json.RawMessage(encoded))
	if refusal, ok := errors.AsType[*jrpc2.Error](err); ok {
		return nil, api.FromRPC(int(refusal.Code), refusal.Message, refusal.Data)
	} else if err != nil {
		return nil, err
	}
	return api.ParseJSON([]byte(cmp.Or(response.ResultString(), "null")))
}

func (c *connection) close() {
	c.stop()
	_ = c.client.Close() // how the runtime ends is no part of any case
	<-c.ended
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
