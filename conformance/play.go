package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/spec"
)

const (
	// caseLimit is how long a case may take, start-up of the runtime included.
	caseLimit = 20 * time.Second
	// traceGrace is how long a step waits for requests that a runtime sends after its answer.
	traceGrace = time.Second

	mainSession = "main"
	mainFile    = "main.ts"
	seenTool    = "kit_seen"
)

// player is one run of one case.
type player struct {
	*spec.Case
	link *connection
	host *scriptedHost
	// expand puts the case's folder in the place of $dir, and shorten takes it out.
	expand, shorten *strings.Replacer
	started         map[string]chan answer
	diagnostics     map[string][]*api.Object // what each session is expected to have
}

type answer struct {
	step  *spec.Step
	value api.Value
	err   error
}

func (s *Suite) play(ctx context.Context, link *connection, c *spec.Case) error {
	ctx, cancel := context.WithTimeout(ctx, caseLimit)
	defer cancel()
	dir, err := s.writeFiles(c)
	defer os.RemoveAll(dir)
	if err != nil {
		return err
	}
	// The handshake closes the last case's sessions, whose farewells go to its host.
	_, err = wire.RemoteRuntime(link.call).Initialize(ctx, wire.InitializeParams{
		ProtocolVersion: wire.Version, Dialect: s.Profile.Dialect, Profile: s.Profile.Name,
		Definition: s.Profile, Budgets: spec.Milliseconds(c.Budgets),
	})
	if err != nil {
		return fmt.Errorf("initialize: %w", err)
	}
	encoded := strings.ReplaceAll(url.QueryEscape(dir), "+", "%20")
	p := &player{
		Case: c, link: link, host: newScriptedHost(), started: map[string]chan answer{}, diagnostics: map[string][]*api.Object{},
		expand: strings.NewReplacer("$dir", dir, "$encodedDir", encoded), shorten: strings.NewReplacer(dir, "$dir", encoded, "$encodedDir"),
	}
	link.host.Store(p.host)
	defer p.host.release("", nil)
	for i, step := range c.Steps {
		p.host.expect(step.Replies)
		if i == 0 && step.Call != wire.MethodOpenSession {
			err = p.send(ctx, &spec.Step{Call: wire.MethodOpenSession, Session: step.Session}).err
		}
		if err == nil {
			err = p.take(ctx, step)
		}
		if err != nil {
			return fmt.Errorf("step %d (%s): %w", i+1, step.Pos, err)
		}
	}
	return nil
}

func (s *Suite) writeFiles(c *spec.Case) (dir string, err error) {
	if dir, err = os.MkdirTemp("", "pikit-case-"); err != nil {
		return "", err
	}
	files := maps.Clone(s.helpers)
	if c.Extension != "" {
		files[mainFile] = []byte(c.Extension)
	}
	for _, file := range c.Files {
		files[file.Key] = []byte(file.Value)
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644)); err != nil {
			return dir, err
		}
	}
	return filepath.EvalSymlinks(dir)
}

// request turns a step into a method and its params.
func (p *player) request(step *spec.Step) (string, *api.Object) {
	params := api.ObjectOf("sessionId", cmp.Or(step.Session, mainSession))
	if step.As != "" {
		params.Set("callId", step.As)
	}
	switch {
	case step.Emit != "":
		return wire.MethodEmit, params.Set("event", step.Emit).Set("payload", cmp.Or[api.Value](step.With, &api.Object{}))
	case step.Tool != "":
		return wire.MethodExecuteTool, params.Set("name", step.Tool).Set("toolCallId", "call-1").Set("input", cmp.Or[api.Value](step.With, &api.Object{}))
	case step.Command != "":
		return wire.MethodRunCommand, params.Set("name", step.Command).Set("args", step.Args)
	case step.Call == wire.MethodOpenSession:
		paths := p.Load
		if paths == nil {
			paths = []string{mainFile}
		}
		params.Set("cwd", "$dir").Set("paths", api.MustEncode(paths))
	}
	given, _ := step.With.(*api.Object)
	for key, value := range given.All() {
		params.Set(key, value)
	}
	return step.Call, params
}

func (p *player) send(ctx context.Context, step *spec.Step) answer {
	method, params := p.request(step)
	value, err := p.link.call(ctx, method, replaceText(params, p.expand))
	return answer{step, value, err}
}

// act does what a step says, and returns the answer that it waited for, if any.
func (p *player) act(ctx context.Context, step *spec.Step) (answer, error) {
	switch {
	case step.Await != "":
		return <-p.started[step.Await], nil
	case step.WaitFor != "":
		return answer{}, p.waitFor(ctx, step.WaitFor)
	case step.Release != "":
		if !p.host.release(step.Release, step.With) {
			return answer{}, fmt.Errorf("no %s request is being held", step.Release)
		}
	case step.Sleep > 0:
		time.Sleep(time.Duration(step.Sleep))
	case step.As != "":
		answered := make(chan answer, 1)
		p.started[step.As] = answered
		go func() { answered <- p.send(ctx, step) }()
	default:
		return p.send(ctx, step), nil
	}
	return answer{}, nil
}

func (p *player) waitFor(ctx context.Context, name string) error {
	for {
		requests, _ := p.host.snapshot("")
		for _, request := range requests {
			for method, params := range request.(*api.Object).All() {
				if fields, _ := params.(*api.Object); addresses(name, method, fields) {
					return nil
				}
			}
		}
		select {
		case <-p.host.changed:
		case <-ctx.Done():
			return fmt.Errorf("%s never came", name)
		}
	}
}

// take runs a step and compares its trace.
func (p *player) take(ctx context.Context, step *spec.Step) error {
	answered, err := p.act(ctx, step)
	if err != nil || step.As != "" {
		return err // what a started step causes is counted at the next one
	}
	session := cmp.Or(step.Session, mainSession)
	want, got := p.expected(step, session), observedAnswer(step, answered)
	if ctx.Err() != nil {
		return fmt.Errorf("no answer within %s", caseLimit)
	}
	if step.Seen != nil {
		notes := p.send(ctx, &spec.Step{Tool: seenTool, Session: session})
		if notes.err != nil {
			return fmt.Errorf("reading what the extension saw: %w", notes.err)
		}
		result, _ := notes.value.(*api.Object)
		got.Set("seen", result.Object("details").Get("seen"))
	}
	for grace := time.After(traceGrace); ; {
		requests, published := p.host.snapshot(session)
		got.Set("host", shortRequests(requests)).Set("diagnostics", sorted(published.Object(wire.MethodPublishDiagnostics).List("diagnostics")))
		if step.Published != nil {
			got.Set("published", published.Clone())
		}
		diff := difference(want, replaceText(got, p.shorten))
		if diff == "" {
			p.host.forget(len(requests))
			return nil
		}
		select {
		case <-p.host.changed:
		case <-grace:
			return fmt.Errorf("the trace differs (-want +got):\n%s", diff)
		}
	}
}

func observedAnswer(step *spec.Step, answered answer) *api.Object {
	got, result := &api.Object{}, answered.value
	if answered.err != nil {
		got.Set("error", cmp.Or(string(api.CodeOf(answered.err)), "FAILED"))
		if step.Error == "" {
			got.Set("errorMessage", answered.err.Error())
		}
	}
	if outcome, _ := result.(*api.Object); answered.step != nil && answered.step.Emit != "" {
		if result = outcome.Get("result"); step.Edited != nil {
			got.Set("edited", outcome.Get("edited"))
		}
	}
	if step.Result != nil {
		got.Set("result", result)
	}
	return got
}

func (p *player) expected(step *spec.Step, session string) *api.Object {
	want := api.NewObject(8).Set("result", step.Result).Set("edited", step.Edited)
	if step.Error != "" {
		want.Set("error", step.Error)
	}
	if step.Seen != nil {
		want.Set("seen", step.Seen)
	}
	if step.Published != nil {
		want.Set("published", open(openValues(step.Published)))
	}
	if step.Diagnostics != nil {
		p.diagnostics[session] = step.Diagnostics
	}
	requests, diagnostics := []api.Value{}, []api.Value{}
	for _, request := range step.Host {
		requests = append(requests, openValues(request))
	}
	for _, d := range p.diagnostics[session] {
		diagnostics = append(diagnostics, open(d))
	}
	return want.Set("host", requests).Set("diagnostics", sorted(diagnostics))
}

func openValues(records *api.Object) *api.Object {
	opened := &api.Object{}
	for name := range records.All() {
		opened.Set(name, open(records.Object(name)))
	}
	return opened
}

// shortRequests writes extensions.ui.request as {ui.KIND: params}, with the request's own fields moved up.
func shortRequests(requests []api.Value) []api.Value {
	for i, request := range requests {
		if params := request.(*api.Object).Object(wire.MethodUI).Clone(); params.Len() > 0 {
			inner := params.Object("request")
			params.Delete("request")
			for key, value := range inner.All() {
				params.Set(key, value)
			}
			requests[i] = api.ObjectOf("ui."+inner.Text("kind"), params)
		}
	}
	return requests
}

// sorted orders diagnostics by kind and member, since the contract gives them no order.
func sorted(diagnostics []api.Value) []api.Value {
	key := func(v api.Value) string {
		d, _ := v.(*api.Object)
		return d.Text("kind") + " " + d.Text("member")
	}
	return append([]api.Value{}, slices.SortedStableFunc(slices.Values(diagnostics), func(a, b api.Value) int { return strings.Compare(key(a), key(b)) })...)
}
