package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/conformance/internal/match"
	"github.com/pikit-dev/pikit/conformance/internal/model"
	"github.com/pikit-dev/pikit/conformance/internal/peer"
	"github.com/pikit-dev/pikit/conformance/internal/process"
	"github.com/pikit-dev/pikit/spec"
)

// program is one process, with its model. The kit is its client, in pi's RPC mode.
type program struct {
	// Peer is nil until the process is started.
	*peer.Peer
	command         process.Command
	setup, dir      string
	expand, shorten *strings.Replacer
	model           *model.Server
	trace           *trace
	cli             spec.CommandLine

	mu      sync.Mutex
	waiting map[string]*sent
	lastID  int
	script  []*spec.Reply
	held    []*api.Object // dialogs that have no answer yet
}

// sent is an RPC command. Its response may be read once done is closed.
type sent struct {
	kind string
	// own marks a command of the kit's, which is no part of the trace.
	own      bool
	done     chan struct{}
	response *api.Object
	// runsBefore is how many runs had ended when it was sent.
	runsBefore int
	startsRun  bool
}

func newProgram(traceFile string, cli spec.CommandLine) (p *program, err error) {
	cli.EndsRun = cmp.Or(cli.EndsRun, api.ObjectOf("type", "agent_settled"))
	p = &program{waiting: map[string]*sent{}, cli: cli}
	if p.trace, err = newTrace(traceFile); err != nil {
		return nil, err
	}
	p.model, err = model.Start(func(request *api.Object) { p.trace.add(entry{name: spec.LabelRequest, data: request}) })
	if err != nil {
		p.trace.close()
		return nil, err
	}
	return p, nil
}

func (p *program) close(patience time.Duration) {
	if p.Peer != nil {
		p.Close(patience)
	}
	p.model.Close()
	p.trace.close()
}

func (p *program) send(kind string, fields *api.Object, own bool) *sent {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastID++
	id := fmt.Sprint("command-", p.lastID)
	command := &sent{kind: kind, own: own, done: make(chan struct{}), runsBefore: p.trace.count(spec.LabelEnd)}
	p.waiting[id] = command
	p.Send(fields.Clone().Set("type", kind).Set("id", id))
	return command
}

func (p *program) receive(from *peer.Peer, line []byte) *peer.Failure {
	parsed, _ := api.ParseJSON(line)
	record, _ := parsed.(*api.Object)
	fits := func(pattern *api.Object) bool { return match.Fits(match.Open(pattern), record) }
	if record != nil && slices.ContainsFunc(p.cli.Ignores, fits) {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch kind := record.Text("type"); kind {
	case "":
		return peer.Failf(peer.Junk, "the program wrote a line that is no RPC record: %s", peer.Excerpt(line))
	case "response":
		return p.deliver(record, line)
	case "extension_ui_request":
		p.trace.add(entry{name: spec.LabelUI + record.Text("method"), data: without(record, "type", "id", "method")})
		p.ask(from, record)
	default:
		p.trace.add(entry{name: spec.LabelClient + kind, data: without(record, "type")})
	}
	if fits(p.cli.EndsRun) {
		p.trace.add(entry{name: spec.LabelEnd})
	}
	return nil
}

func without(record *api.Object, keys ...string) *api.Object {
	rest := record.Clone()
	for _, key := range keys {
		rest.Delete(key)
	}
	return rest
}

func (p *program) deliver(response *api.Object, line []byte) *peer.Failure {
	id := response.Text("id")
	for other, command := range p.waiting {
		// Some programs leave the id out when they do not know the command.
		if id == "" && command.kind == response.Text("command") {
			id = other
		}
	}
	command := p.waiting[id]
	if command == nil {
		return peer.Failf(peer.Junk, "the program answered a command that is not waiting: %s", peer.Excerpt(line))
	} else if !command.own {
		p.trace.add(entry{name: spec.LabelClient + "response", data: without(response, "type", "id")})
	}
	delete(p.waiting, id)
	command.response = response
	close(command.done)
	return nil
}

// ask answers a dialog as the case says. One that it says nothing of is dismissed.
func (p *program) ask(from *peer.Peer, request *api.Object) {
	if !slices.Contains([]string{"confirm", "select", "input", "editor"}, request.Text("method")) {
		return
	}
	reply := &spec.Reply{}
	if i := slices.IndexFunc(p.script, func(r *spec.Reply) bool { return isNamed(request, r.To) }); i >= 0 {
		reply = p.script[i]
		p.script = slices.Delete(p.script, i, i+1)
	}
	if reply.Hold {
		p.held = append(p.held, request)
	} else {
		from.Send(answer(request, reply.Result))
	}
}

func isNamed(request *api.Object, name string) bool {
	return spec.LabelUI+request.Text("method") == name
}

func answer(request *api.Object, result api.Value) *api.Object {
	response := api.ObjectOf("type", "extension_ui_response", "id", request.Get("id"))
	given, _ := result.(*api.Object)
	switch value := given.Get("value"); {
	case value == nil:
		return response.Set("cancelled", true)
	case request.Text("method") == "confirm":
		return response.Set("confirmed", value)
	default:
		return response.Set("value", value)
	}
}

func (p *program) expect(replies ...*spec.Reply) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.script = append(p.script, replies...)
}

// releaseDialog answers the oldest held dialog of that name.
func (p *program) releaseDialog(name string, result api.Value) (found bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.held, func(request *api.Object) bool { return isNamed(request, name) })
	if i >= 0 {
		p.Send(answer(p.held[i], result))
		p.held = slices.Delete(p.held, i, i+1)
	}
	return i >= 0
}

// forgetCase leaves nothing of one case for the next that the process plays.
func (p *program) forgetCase() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.script, p.held = nil, nil
	p.model.Reset()
	p.trace.reset()
	p.BeginCase()
}
