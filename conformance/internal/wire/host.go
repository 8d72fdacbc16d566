package wire

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/spec"
)

// scriptedHost answers a runtime as a case says, and records what it was asked.
type scriptedHost struct {
	changed chan struct{}

	mu     sync.Mutex
	script []*spec.Reply
	held   []heldRequest
	// requests are those that no step has accounted for yet.
	requests []request
	// published holds the last params of each *.publish method, by session.
	published map[string]*api.Object
}

type request struct {
	method string
	params *api.Object
}

// answerer sends the result of a request, or refuses it if there is a code.
type answerer func(result api.Value, code api.Code)

type heldRequest struct {
	request
	answer answerer
}

// name is the method, or ui.KIND for a request to the user.
func (r request) name() string {
	if r.method == wire.MethodUI {
		return "ui." + r.params.Object("request").Text("kind")
	}
	return r.method
}

func (r request) is(name string) bool { return name == r.method || name == r.name() }

// trace writes the request as {NAME: params}, with the fields of a request to the user moved up.
func (r request) trace() *api.Object {
	params := r.params.Clone()
	if r.method == wire.MethodUI {
		params.Delete("request")
		for key, value := range r.params.Object("request").All() {
			params.Set(key, value)
		}
	}
	return api.ObjectOf(r.name(), params)
}

func newScriptedHost() *scriptedHost {
	return &scriptedHost{changed: make(chan struct{}, 1), published: map[string]*api.Object{}}
}

// usualResult answers a request that a case has no reply for. Nil stands for {}.
func usualResult(method string) api.Value {
	switch method {
	case wire.MethodQueuePush:
		return api.ObjectOf("id", "queued")
	case wire.MethodConfigureModel:
		return api.ObjectOf("ok", true)
	}
	return nil
}

func (h *scriptedHost) receive(method string, params *api.Object, answer answerer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	asked := request{method, params}
	if session := params.Text("sessionId"); strings.HasSuffix(method, ".publish") {
		earlier := h.published[session].Object(method)
		if earlier.Get("reports") != nil && len(params.List("reports")) == 0 {
			params.Set("reports", earlier.Get("reports"))
		}
		h.published[session] = h.published[session].Clone().Set(method, params)
	} else {
		h.requests = append(h.requests, asked)
	}
	reply := &spec.Reply{}
	if i := slices.IndexFunc(h.script, func(r *spec.Reply) bool { return asked.is(r.To) }); i >= 0 {
		reply = h.script[i]
		h.script = slices.Delete(h.script, i, i+1)
	}
	if reply.Hold {
		h.held = append(h.held, heldRequest{asked, answer})
	} else {
		answer(cmp.Or(reply.Result, usualResult(method)), api.Code(reply.Error))
	}
	select {
	case h.changed <- struct{}{}:
	default:
	}
}

func (h *scriptedHost) expect(reply *spec.Reply) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.script = append(h.script, reply)
}

// release answers the oldest held request of that name.
func (h *scriptedHost) release(name string, result api.Value) (found bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	i := slices.IndexFunc(h.held, func(held heldRequest) bool { return held.is(name) })
	if i >= 0 {
		h.held[i].answer(cmp.Or(result, usualResult(h.held[i].method)), "")
		h.held = slices.Delete(h.held, i, i+1)
	}
	return i >= 0
}

// releaseAll ends the script, so that no request waits any longer.
func (h *scriptedHost) releaseAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, held := range h.held {
		held.answer(usualResult(held.method), "")
	}
	h.held, h.script = nil, nil
}

func (h *scriptedHost) snapshot(session string) (requests []request, published *api.Object) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.requests), h.published[session]
}

// forget drops the first n requests, which a step has accounted for.
func (h *scriptedHost) forget(n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.requests = h.requests[n:]
}
