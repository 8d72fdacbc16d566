package cli

import (
	"context"
	"encoding/json"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/lines"
)

const maxMCPLineBytes = 64 << 20

// lineTransport is MCP on stdio. The library's own gives up at a malformed line, drops the calls
// that are open when the input ends, and answers a call that was cancelled.
type lineTransport struct {
	in  io.Reader
	out io.Writer
}

type lineConnection struct {
	out      *lines.Writer
	incoming chan jsonrpc.Message
	closed   chan struct{}
	close    sync.Once

	mu sync.Mutex
	// open holds the calls that have had no response, and for each whether the client still wants one.
	open map[jsonrpc.ID]bool
	// answered is signalled when a call leaves open.
	answered *sync.Cond
}

func (t lineTransport) Connect(context.Context) (mcp.Connection, error) {
	c := &lineConnection{
		out: lines.NewWriter(t.out), incoming: make(chan jsonrpc.Message), closed: make(chan struct{}),
		open: map[jsonrpc.ID]bool{},
	}
	c.answered = sync.NewCond(&c.mu)
	go c.listen(t.in)
	return c, nil
}

func (c *lineConnection) listen(in io.Reader) {
	for line, err := range lines.Read(in, maxMCPLineBytes) {
		var message jsonrpc.Message
		if err == nil {
			message, err = jsonrpc.DecodeMessage(line)
		}
		if err != nil {
			c.refuse(line, err)
			continue
		}
		c.note(message)
		select {
		case c.incoming <- message:
		case <-c.closed:
			return
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.open) > 0 {
		c.answered.Wait()
	}
	close(c.incoming)
}

func (c *lineConnection) refuse(line []byte, cause error) {
	code := jsonrpc.CodeParseError
	if json.Valid(line) {
		code = jsonrpc.CodeInvalidRequest
	}
	c.out.Write(api.ObjectOf("jsonrpc", "2.0", "id", api.Null,
		"error", api.ObjectOf("code", code, "message", cause.Error())))
}

// note keeps track of the calls, and of their cancellation.
func (c *lineConnection) note(message jsonrpc.Message) {
	request, isRequest := message.(*jsonrpc.Request)
	if !isRequest {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var cancelled mcp.CancelledParams
	if request.IsCall() && request.Method != "subscriptions/listen" { // that one lasts as long as the connection
		c.open[request.ID] = true
	} else if request.Method == "notifications/cancelled" && json.Unmarshal(request.Params, &cancelled) == nil {
		if id, err := jsonrpc.MakeID(cancelled.RequestID); err == nil && c.open[id] {
			c.open[id] = false
		}
	}
}

func (c *lineConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, more := <-c.incoming:
		if more {
			return message, nil
		}
	case <-c.out.Failed():
		return nil, c.out.Close()
	case <-c.closed:
	case <-ctx.Done():
	}
	return nil, io.EOF
}

func (c *lineConnection) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	c.mu.Lock()
	defer c.mu.Unlock()
	if response, isResponse := message.(*jsonrpc.Response); isResponse {
		wanted, known := c.open[response.ID]
		delete(c.open, response.ID)
		c.answered.Broadcast()
		if known && !wanted {
			return nil
		}
	}
	if err == nil {
		c.out.Write(api.Verbatim(data))
	}
	return err
}

func (c *lineConnection) Close() error {
	c.close.Do(func() { close(c.closed) })
	return c.out.Close()
}

func (*lineConnection) SessionID() string { return "" }
