package conformance

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/creachadair/jrpc2"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/spec"
)

// scriptedHost answers a runtime as a case says, and records what it was asked.
type scriptedHost struct {
	changed chan struct{}

	mu      sync.Mutex
	script  []*spec.Reply
	answers map[string]chan *spec.Reply // by request id
	held    []heldRequest
	// requests are those since the last step, each as {METHOD: params}.
	requests []api.Value
	// published holds the last params of each *.publish method, by session.
	published map[string]*api.Object
}

type heldRequest struct {
	method string
	answer chan *spec.Reply
}

func newScriptedHost() *scriptedHost {
	return &scriptedHost{changed: make(chan struct{}, 1), answers: map[string]chan *spec.Reply{}, published: map[string]*api.Object{}}
}

// usualResults are the answers to requests that a case has no reply for. Any other gets {}.
var usualResults = map[string]api.Value{
	wire.MethodQueuePush:      api.ObjectOf("id", "queued"),
	wire.MethodConfigureModel: api.ObjectOf("ok", true),
}

func (h *scriptedHost) receive(id, method string, params *api.Object) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if session := params.Text("sessionId"); strings.HasSuffix(method, ".publish") {
		if earlier := h.published[session].Object(method); earlier.Get("reports") != nil && len(params.List("reports")) == 0 {
			params.Set("reports", earlier.Get("reports"))
		}
		h.published[session] = h.published[session].Clone().Set(method, params)
	} else {
		h.requests = append(h.requests, api.ObjectOf(method, params))
	}
	answer, reply := make(chan *spec.Reply, 1), &spec.Reply{Result: usualResults[method]}
	h.answers[id] = answer
	if i := slices.IndexFunc(h.script, func(r *spec.Reply) bool { return addresses(r.To, method, params) }); i >= 0 {
		reply = h.script[i]
		h.script = slices.Delete(h.script, i, i+1)
	}
	if reply.Hold {
		h.held = append(h.held, heldRequest{reply.To, answer})
	} else {
		answer <- reply
	}
	select {
	case h.changed <- struct{}{}:
	default:
	}
}

// addresses reports whether name, a method or ui.KIND, stands for a request.
func addresses(name, method string, params *api.Object) bool {
	return name == method || method == wire.MethodUI && name == "ui."+params.Object("request").Text("kind")
}

func (h *scriptedHost) answer(ctx context.Context, id string) (any, error) {
	h.mu.Lock()
	answer := h.answers[id]
	delete(h.answers, id)
	h.mu.Unlock()
	if answer == nil {
		return struct{}{}, nil // asked during an earlier case
	}
	select {
	case reply := <-answer:
		if reply.Error != "" {
			number, data := api.ToRPC(&api.Error{Code: api.Code(reply.Error)})
			return nil, &jrpc2.Error{Code: jrpc2.Code(number), Message: "the scripted host refused", Data: data}
		} else if reply.Result == nil {
			return struct{}{}, nil
		}
		encoded, err := api.MarshalJSON(reply.Result)
		return json.RawMessage(encoded), err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (h *scriptedHost) expect(replies []*spec.Reply) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.script = append(h.script, replies...)
}

// release answers the oldest held request of that name, or all of them for "".
func (h *scriptedHost) release(name string, result api.Value) (found bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.held = slices.DeleteFunc(h.held, func(held heldRequest) bool {
		if name != "" && (found || held.method != name) {
			return false
		}
		held.answer <- &spec.Reply{Result: result}
		found = true
		return true
	})
	return found
}

func (h *scriptedHost) snapshot(session string) (requests []api.Value, published *api.Object) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return append([]api.Value{}, h.requests...), h.published[session]
}

// forget drops the first n requests, which a step has accounted for.
func (h *scriptedHost) forget(n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.requests = h.requests[n:]
}
