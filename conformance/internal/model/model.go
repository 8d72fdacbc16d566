// Package model is a scripted model on loopback, which speaks the Chat Completions API.
package model

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/spec"
)

// The name and the key of the provider that the server stands for.
const (
	Provider = "probe"
	Key      = "probe-key"
)

// Server answers each request with the next of its replies.
type Server struct {
	// URL has no path.
	URL  string
	http *http.Server
	// asked hears of each request before it is answered.
	asked func(request *api.Object)

	mu     sync.Mutex
	script []*spec.ModelReply
	// repeated is the last reply, if it is one that repeats. unscripted counts the requests that had no reply.
	repeated   *spec.ModelReply
	unscripted int
	calls      int
	releases   chan struct{}
}

// mostReleases is more than any case has steps.
const mostReleases = 1 << 10

// Start starts a server, which must be closed.
func Start(asked func(request *api.Object)) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + listener.Addr().String(), asked: asked}
	s.Reset()
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = s.http.Serve(listener) }() // it ends when the server is closed
	return s, nil
}

// Close drops every connection.
func (s *Server) Close() { _ = s.http.Close() }

// Reset forgets the script, for a new case.
func (s *Server) Reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script, s.repeated, s.unscripted, s.calls = nil, nil, 0, 0
	s.releases = make(chan struct{}, mostReleases)
}

// Balance returns how many replies nobody has asked for, and how many requests had no reply.
func (s *Server) Balance() (unused, unscripted int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.script), s.unscripted
}

// Queue adds replies to the script.
func (s *Server) Queue(replies ...*spec.ModelReply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, replies...)
}

// Release lets one held reply go on, now or when it gets there.
func (s *Server) Release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case s.releases <- struct{}{}:
	default:
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, api.MaxMessageBytes))
	if err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r) // some programs ask for a list of models
		return
	}
	request := describe(r, body)
	s.mu.Lock()
	reply := s.next()
	out := stream{w, r.Context(), s.releases, request.Text("model"), s.calls}
	s.calls += len(reply.Calls)
	s.asked(request)
	s.mu.Unlock()
	out.send(reply)
}

func (s *Server) next() *spec.ModelReply {
	reply := s.repeated
	if len(s.script) > 0 {
		reply, s.script, s.repeated = s.script[0], s.script[1:], nil
	}
	if reply == nil {
		s.unscripted++
		return &spec.ModelReply{Status: http.StatusBadRequest, Error: "the case has no more replies"}
	} else if reply.Repeat {
		s.repeated = reply
	}
	return reply
}

// describe gives a request's body, with its path and the headers that a case can have set.
func describe(r *http.Request, body []byte) *api.Object {
	parsed, _ := api.ParseJSON(body)
	request, isObject := parsed.(*api.Object)
	if !isObject {
		request = api.ObjectOf("body", string(body))
	}
	headers := &api.Object{}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		if lower := strings.ToLower(name); lower == "authorization" || strings.HasPrefix(lower, "x-probe") {
			headers.Set(lower, r.Header.Get(name))
		}
	}
	return request.Set("path", r.URL.Path).Set("headers", headers)
}

// stream is the answer to one request.
type stream struct {
	w            http.ResponseWriter
	life         context.Context
	releases     <-chan struct{}
	model        string
	earlierCalls int
}

func (s stream) send(reply *spec.ModelReply) {
	if reply.Hold == "start" && !s.released() {
		return
	}
	for _, header := range reply.Headers {
		s.w.Header().Set(header.Key, header.Value)
	}
	if reply.Status != 0 {
		s.w.Header().Set("Content-Type", "application/json")
		s.w.WriteHeader(reply.Status)
		fmt.Fprint(s.w, api.ObjectOf("error", api.ObjectOf("message", reply.Error)))
		return
	}
	s.w.Header().Set("Content-Type", "text/event-stream")
	s.sendContent(reply)
	if reply.Hold == "end" && !s.released() || reply.Cut {
		return
	}
	finish := "stop"
	if len(reply.Calls) > 0 {
		finish = "tool_calls"
	}
	usage := cmp.Or(reply.Usage, api.ObjectOf("prompt_tokens", 10, "completion_tokens", 5, "total_tokens", 15))
	s.write(s.chunk(&api.Object{}, cmp.Or(reply.Finish, finish)).Set("usage", usage).String())
	s.write("[DONE]")
}

func (s stream) sendContent(reply *spec.ModelReply) {
	delta := func(key string, value api.Value) {
		s.write(s.chunk(api.ObjectOf("role", "assistant", key, value), api.Null).String())
	}
	if reply.Thinking != "" {
		delta("reasoning_content", reply.Thinking)
	}
	pieces, _ := reply.Pieces()
	for _, piece := range pieces {
		delta("content", piece)
	}
	for i, call := range reply.Calls {
		arguments, isText := call.With.(string)
		if !isText {
			encoded, _ := api.MarshalJSON(cmp.Or[api.Value](call.With, &api.Object{})) // it came from YAML
			arguments = string(encoded)
		}
		delta("tool_calls", []api.Value{api.ObjectOf(
			"index", i, "id", cmp.Or(call.ID, fmt.Sprint("call-", s.earlierCalls+i+1)), "type", "function",
			"function", api.ObjectOf("name", call.Tool, "arguments", arguments),
		)})
	}
}

func (s stream) chunk(delta *api.Object, finish api.Value) *api.Object {
	choice := api.ObjectOf("index", 0, "delta", delta, "finish_reason", finish)
	return api.ObjectOf("id", "reply", "model", s.model, "choices", []api.Value{choice})
}

func (s stream) write(data string) {
	fmt.Fprintf(s.w, "data: %s\n\n", data)
	_ = http.NewResponseController(s.w).Flush() // it fails when the program has hung up
}

// released waits for a step to release the model, and is false if the program hangs up first.
func (s stream) released() bool {
	select {
	case <-s.releases:
		return true
	case <-s.life.Done():
		return false
	}
}
