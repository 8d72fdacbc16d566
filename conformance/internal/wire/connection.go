package wire

import (
	"context"
	"sync"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/conformance/internal/peer"
)

// connection is one started runtime. It speaks JSON-RPC itself, because the kit
// must keep the order of the wire and see the bad messages that a library drops.
type connection struct {
	*peer.Peer

	mu      sync.Mutex
	host    *scriptedHost
	pending map[float64]*call
	lastID  float64
}

// call is a request to the runtime. Its answer may be read once done is closed.
type call struct {
	done  chan struct{}
	value api.Value
	err   error
}

func connect(runtime peer.Program) *connection {
	c := &connection{pending: map[float64]*call{}, host: newScriptedHost()}
	c.Peer = peer.Start(runtime, c.receive)
	return c
}

// begin gives the runtime's requests to a new case's host.
func (c *connection) begin(host *scriptedHost) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.host = host
}

func (c *connection) receive(from *peer.Peer, line []byte) *peer.Failure {
	c.mu.Lock()
	defer c.mu.Unlock()
	m, err := parseMessage(line)
	if err != nil {
		return peer.Failf(peer.Junk, "the runtime wrote a line that %v: %s", err, peer.Excerpt(line))
	}
	if m.method != "" {
		c.host.receive(m.method, m.params, func(result api.Value, code api.Code) {
			if m.id != nil {
				from.Send(response(m.id, result, code))
			}
		})
		return nil
	}
	id, _ := m.id.(float64)
	asked := c.pending[id]
	if asked == nil {
		return peer.Failf(peer.Junk, "the runtime answered a request that is not waiting: %s", peer.Excerpt(line))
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
	c.Send(api.ObjectOf("jsonrpc", rpcVersion, "id", c.lastID, "method", method, "params", params))
	return started
}

// call is an [api.Caller].
func (c *connection) call(ctx context.Context, method string, params api.Value) (api.Value, error) {
	started := c.start(method, params)
	if err := c.Wait(ctx, started.done); err != nil {
		return nil, err
	}
	return started.value, started.err
}
