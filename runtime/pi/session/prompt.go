package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/message"
)

// This file is what a person can ask of a session.

var (
	errStopped = api.Errorf(api.Aborted, "the agent was stopped")
	errClosed  = api.Errorf(api.Closed, "the session is closed")
)

// Result is what happened between a prompt and the agent's next idle moment.
type Result struct {
	// Messages were added to the conversation. They are in pi's shapes, and must not be changed.
	Messages []*api.Object
	// Text is that of the assistant's last message.
	Text string

	err error
}

func (r *Result) add(m *api.Object) {
	r.Messages = append(r.Messages, m)
	if m.Text("role") == message.RoleAssistant {
		r.Text = message.Text(m)
	}
}

// Prompt sends a user's message, after any that are queued, and waits until
// the agent is idle. Text that begins with the /name of an extension's command
// runs that instead. If ctx ends, the agent is stopped.
//
// The error is the model's failure, or has the code ABORTED after a stop. The
// result is valid beside it, and the session can take another prompt.
func (s *Agent) Prompt(ctx context.Context, text string) (Result, error) {
	if strings.TrimSpace(text) == "" {
		return Result{}, api.Errorf(api.InvalidArgument, "the prompt is empty")
	}
	line, slashed := strings.CutPrefix(text, "/")
	name := line[:strings.IndexFunc(line+" ", unicode.IsSpace)]
	if slashed && slices.ContainsFunc(s.Catalog().Commands, func(c wire.Command) bool { return c.Name == name }) {
		return s.RunCommand(ctx, name, strings.TrimSpace(line[len(name):]))
	}
	return s.collect(ctx, func() error { return s.submit(ctx, text) })
}

// submit queues a user's text and waits for the agent. A stop that comes before
// the agent has read it puts it in the conversation all the same.
func (s *Agent) submit(ctx context.Context, text string) error {
	m, err := s.conversation().admit(ctx, message.User(text), "interactive")
	if err == nil && m != nil {
		id, err := s.enqueue(queued{message: m})
		if err != nil {
			return err
		}
		_ = s.Wait(context.WithoutCancel(ctx))
		s.locked(func() {
			if !s.paused || !s.queue.remove(id) {
				m = nil
			}
		})
	}
	if m == nil || api.CodeOf(err) == api.Closed {
		return err
	}
	_, unsaved := s.conversation().save(m)
	return cmp.Or(unsaved, err, error(errStopped))
}

// RunCommand runs an extension's command, and waits for any turns that it
// starts. What the command throws is the error, and also a diagnostic.
func (s *Agent) RunCommand(ctx context.Context, name, args string) (Result, error) {
	return s.collect(ctx, func() error {
		end, err := s.conversation().runner.RunCommand(ctx, name, args)
		if end.Failure != "" {
			err = errors.New("/" + name + " failed: " + end.Failure)
		}
		return errors.Join(err, s.closeLeft(context.WithoutCancel(ctx)))
	})
}

// Compact replaces older messages by a summary, at the next turn boundary, and waits until the agent is idle.
func (s *Agent) Compact(ctx context.Context, instructions string) error {
	_, err := s.collect(ctx, func() error {
		_, err := s.requestCompaction(ctx, instructions)
		return err
	})
	return err
}

// Steer queues a user's message to be read as soon as the running turn's tools
// have ended, ahead of other queued ones. An idle agent starts on it.
func (s *Agent) Steer(text string) error {
	_, err := s.enqueue(queued{message: message.User(text), steers: true, source: "interactive"})
	return err
}

// collect does something that may set the agent to work, and gathers what follows.
func (s *Agent) collect(ctx context.Context, begin func() error) (Result, error) {
	if earlier := s.stoppingRun(); earlier != nil {
		<-earlier.done // wait for the earlier prompt, whose error belongs to its own caller
	}
	result, aborted := &Result{}, make(chan struct{})
	s.locked(func() { s.results[result], s.paused = ctx, false })
	disarm := context.AfterFunc(ctx, func() {
		defer close(aborted)
		if s.stoppingRun() == nil { // a second stop would cut short the events that report the first
			s.Abort()
		}
	})
	err := begin()
	_ = s.Wait(context.WithoutCancel(ctx)) // a stop has its own events to wait for
	if !disarm() {
		<-aborted // an abort that is still running could stop the next prompt
	}
	s.locked(func() { delete(s.results, result) })
	if err = cmp.Or(err, result.err); err != nil && ctx.Err() != nil {
		err = errStopped
	}
	return *result, err
}

// admit lets extensions change or take over a user's text. It returns nil if one took it.
func (c *conversation) admit(ctx context.Context, m *api.Object, source string) (*api.Object, error) {
	input := api.ObjectOf("text", message.Text(m), "source", source)
	if images := message.Blocks(m, "image"); len(images) > 0 {
		input.Set("images", api.MustEncode(images))
	}
	action, err := c.ask(ctx, contract.EventInput, input)
	switch action.Text("action") {
	case "handled":
		return nil, nil
	case "transform":
		return message.User(action.Text("text"), message.Objects(action.List("images"))...), nil
	}
	return m, err
}

// Wait returns once the agent is idle, or ctx has ended.
func (s *Agent) Wait(ctx context.Context) error {
	for {
		var r *run
		s.locked(func() { r = s.run })
		if r == nil {
			return nil
		}
		select {
		case <-r.done:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Abort stops the request, tool, handler or command that is running. Queued
// messages stay, and run after the next prompt has been given.
func (s *Agent) Abort() {
	s.aborting.Lock()
	defer s.aborting.Unlock()
	s.locked(func() { s.paused = true })
	s.stopRun()
	s.conversation().runner.Abort()
}

// stoppingRun returns the run that has been stopped and is winding down, or nil.
func (s *Agent) stoppingRun() *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.run == nil || s.run.ctx.Err() == nil {
		return nil
	}
	return s.run
}

// heedCallers stops the run now if a caller's context has ended. The stop that follows from that by itself may come
// late.
func (s *Agent) heedCallers() {
	var ended bool
	s.locked(func() {
		for _, ctx := range s.results {
			ended = ended || ctx.Err() != nil
		}
	})
	if ended {
		s.stopRun()
	}
}

func (s *Agent) stopRun() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.run != nil {
		s.paused = true
		s.run.cancel(errStopped)
	}
}
