package wire

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/conformance/internal/folder"
	"github.com/pikit-dev/pikit/conformance/internal/match"
	"github.com/pikit-dev/pikit/conformance/internal/peer"
	"github.com/pikit-dev/pikit/spec"
)

const (
	mainSession = "main"
	seenTool    = "kit_seen"
)

// player is one run of one case.
type player struct {
	*spec.Case
	link *connection
	host *scriptedHost
	// grace is how long a step waits for requests that a runtime sends after its answer.
	grace           time.Duration
	expand, shorten *strings.Replacer
	kept            match.Variables
	started         map[string]sent
	diagnostics     map[string][]*api.Object // what each session is expected to have
}

// sent is a step's request. It is empty for a step that sends none.
type sent struct {
	*call
	isEvent bool
}

// result is the answer, which for an event is the folded result.
func (s sent) result() api.Value {
	if s.call == nil {
		return nil
	} else if outcome, _ := s.value.(*api.Object); s.isEvent {
		return outcome.Get("result")
	}
	return s.value
}

func newPlayer(c *spec.Case, dir string, link *connection, host *scriptedHost, grace time.Duration) *player {
	p := &player{
		Case: c, link: link, host: host, grace: grace, started: map[string]sent{},
		diagnostics: map[string][]*api.Object{},
	}
	p.expand, p.shorten = folder.Places(dir, c.Folder)
	return p
}

func (p *player) play(ctx context.Context) error {
	for i, step := range p.Steps {
		for _, reply := range step.Replies {
			expanded := *reply
			expanded.Result = p.outgoing(reply.Result)
			p.host.expect(&expanded)
		}
		var err error
		if i == 0 && step.Call != wire.MethodOpenSession {
			_, err = p.ask(ctx, "opening the session", &spec.Step{Call: wire.MethodOpenSession, Session: step.Session})
		}
		if err == nil {
			err = p.take(ctx, step)
		}
		if failure, ok := errors.AsType[*peer.Failure](err); ok {
			failure.Step, failure.At = i+1, step.Pos.String()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// request turns a step into a method and its params.
func (p *player) request(step *spec.Step) (string, *api.Object) {
	params := api.ObjectOf("sessionId", cmp.Or(step.Session, mainSession))
	if step.As != "" {
		params.Set("callId", step.As)
	}
	switch {
	case step.Emit != "":
		return wire.MethodEmit, params.Set("event", step.Emit).
			Set("payload", cmp.Or[api.Value](step.With, &api.Object{}))
	case step.Tool != "":
		return wire.MethodExecuteTool, params.Set("name", step.Tool).Set("toolCallId", "call-1").
			Set("input", cmp.Or[api.Value](step.With, &api.Object{}))
	case step.Command != "":
		return wire.MethodRunCommand, params.Set("name", step.Command).Set("args", step.Args)
	case step.Call == wire.MethodOpenSession:
		params.Set("cwd", "$dir").Set("paths", api.MustEncode(p.Paths()))
	}
	given, _ := step.With.(*api.Object)
	for key, value := range given.All() {
		params.Set(key, value)
	}
	if state := startingState(p.Case); step.Call == wire.MethodOpenSession && state.Len() > 0 {
		params.Set("state", match.Merged(state, params.Object("state")))
	}
	return step.Call, params
}

func (p *player) outgoing(v api.Value) api.Value { return match.ReplaceText(p.kept.Fill(v), p.expand) }

func (p *player) send(step *spec.Step) sent {
	method, params := p.request(step)
	return sent{p.link.start(method, p.outgoing(params)), step.Emit != ""}
}

// ask makes a request of the kit's own, which no case expects to fail.
func (p *player) ask(ctx context.Context, purpose string, step *spec.Step) (*api.Object, error) {
	asked := p.send(step)
	if err := p.link.Wait(ctx, asked.done); err != nil {
		return nil, err
	} else if asked.err != nil {
		requests, published := p.host.snapshot(cmp.Or(step.Session, mainSession))
		failure := peer.Failf(peer.Mismatch, "%s failed: %s", purpose, p.shorten.Replace(asked.err.Error()))
		failure.Trace = describe(match.ReplaceText(observedByHost(step, requests, published), p.shorten).(*api.Object))
		return nil, failure
	}
	result, _ := asked.value.(*api.Object)
	return result, nil
}

// act does what a step says, and returns the request whose answer it waited for.
func (p *player) act(ctx context.Context, step *spec.Step) (asked sent, err error) {
	switch {
	case step.WaitFor != "":
		return sent{}, p.waitFor(ctx, step.WaitFor)
	case step.Release != "":
		if !p.host.release(step.Release, p.outgoing(step.With)) {
			return sent{}, peer.Failf(peer.Mismatch, "no %s request is being held", step.Release)
		}
		return sent{}, nil
	case step.Sleep > 0:
		rest, cancel := context.WithTimeout(context.Background(), time.Duration(step.Sleep))
		defer cancel()
		return sent{}, p.link.Wait(ctx, rest.Done())
	case step.As != "":
		p.started[step.As] = p.send(step)
		return sent{}, nil
	case step.Await != "":
		asked = p.started[step.Await]
	default:
		asked = p.send(step)
	}
	return asked, p.link.Wait(ctx, asked.done)
}

// waitFor waits while a started request runs that could cause it, and for one grace more.
func (p *player) waitFor(ctx context.Context, name string) error {
	came := func() bool {
		requests, _ := p.host.snapshot("")
		return slices.ContainsFunc(requests, func(r request) bool { return r.is(name) })
	}
	for busy := true; busy; {
		busy = p.running()
		if found, err := p.within(ctx, p.grace, came); found {
			return nil
		} else if failure, ok := errors.AsType[*peer.Failure](err); ok && failure.Cause == peer.Hang {
			return peer.Failf(peer.Hang, "the host was never asked for %s, and %v", name, failure)
		} else if err != nil {
			return err
		}
	}
	return peer.Failf(peer.Mismatch, "the host was never asked for %s", name)
}

func (p *player) running() bool {
	for _, started := range p.started {
		select {
		case <-started.done:
		default:
			return true
		}
	}
	return false
}

// within reports whether holds becomes true in time. It is asked whenever the host gets a request.
func (p *player) within(ctx context.Context, limit time.Duration, holds func() bool) (bool, error) {
	brief, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for !holds() {
		if p.link.Wait(brief, p.host.changed) != nil {
			return holds(), p.link.Fault(ctx)
		}
	}
	return true, nil
}

// take runs a step and compares its trace.
func (p *player) take(ctx context.Context, step *spec.Step) error {
	asked, err := p.act(ctx, step)
	if err != nil || step.As != "" {
		return err // what a started step causes is counted at the next one
	}
	session := cmp.Or(step.Session, mainSession)
	answer := observedAnswer(step, asked)
	if step.Seen != nil {
		notes, err := p.ask(ctx, "reading what the extension saw", &spec.Step{Tool: seenTool, Session: session})
		if err != nil {
			return err
		}
		answer.Set("seen", notes.Object("details").Get("seen"))
	}
	if step.Diagnostics != nil {
		p.diagnostics[session] = step.Diagnostics
	}
	wantAnswer := expectedAnswer(step)
	want := p.kept.Fill(match.Merged(wantAnswer, expectedByHost(step, p.diagnostics[session]))).(*api.Object)
	answerFits := match.Fits(p.kept.Fill(wantAnswer), match.ReplaceText(answer, p.shorten))

	var got *api.Object
	var requests []request
	_, err = p.within(ctx, p.grace, func() bool {
		var published *api.Object
		requests, published = p.host.snapshot(session)
		got = match.ReplaceText(match.Merged(answer, observedByHost(step, requests, published)),
			p.shorten).(*api.Object)
		// Waiting mends neither a wrong answer nor a wrong request.
		return match.Fits(want, got) || !answerFits || !beginsWell(want, got)
	})
	if err != nil {
		return err
	} else if !match.Fits(want, got) {
		return peer.Differs(want, got, describe(got))
	}
	p.host.forget(len(requests))
	if err := p.kept.Keep(step.Keep, match.ReplaceText(asked.result(), p.shorten)); err != nil {
		return peer.Failf(peer.Mismatch, "%v", err)
	}
	return nil
}
