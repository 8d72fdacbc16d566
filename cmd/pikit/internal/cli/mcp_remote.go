package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"sync"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi/session"
)

const maxKeptNotices = 1000

// remoteControl runs one command at a time for a client that only makes calls.
// Each call returns when the command ends or waits for an answer.
type remoteControl struct {
	session *openSession
	audit   *slog.Logger

	mu      sync.Mutex
	command *remoteCommand
	prompts []*remotePrompt
	notices []wire.UIRequest
	// changed is closed and replaced when the command ends or a prompt opens.
	changed chan struct{}
}

type remoteCommand struct {
	ended bool
	text  string
	err   error
}

type remotePrompt struct {
	PromptID       string         `json:"promptId"`
	ExtensionID    string         `json:"extensionId"`
	ExtensionLabel string         `json:"extensionLabel"`
	Request        wire.UIRequest `json:"request"`

	answer chan api.Value
}

// progress is the result of either tool.
type progress struct {
	OK bool `json:"ok"`
	// Prompt is set while the command waits for an answer.
	Prompt *remotePrompt `json:"prompt,omitzero"`
	// UI holds the notices since the last result.
	UI []wire.UIRequest `json:"ui"`
	// Text is the agent's answer, if the command prompted it.
	Text  string   `json:"text,omitzero"`
	Error string   `json:"error,omitzero"`
	Code  api.Code `json:"code,omitzero"`
}

func (r *remoteControl) change(edit func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	edit()
	close(r.changed)
	r.changed = make(chan struct{})
}

// canAnswer is true only during a command, since the client hears of a dialog in a call's result.
func (r *remoteControl) canAnswer() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.command != nil && !r.command.ended
}

func (r *remoteControl) show(ctx context.Context, p wire.UIParams) (response wire.UIResponse, err error) {
	if p.Request.Kind == "notify" {
		p.Request.Level = cmp.Or(p.Request.Level, "info")
	}
	if !isDialog(p.Request) {
		r.change(func() {
			if p.Request.Kind != "cancel" {
				r.notices = append(r.notices[max(0, len(r.notices)+1-maxKeptNotices):], p.Request)
			}
		})
		return response, nil
	}
	prompt := &remotePrompt{rand.Text(), p.ExtensionID, p.ExtensionLabel, p.Request, make(chan api.Value, 1)}
	r.change(func() {
		if r.command == nil || r.command.ended {
			err = api.Errorf(api.NotSupported, "nobody can answer the dialog %q, since no command is running",
				p.Request.Title)
		} else {
			r.prompts = append(r.prompts, prompt)
		}
	})
	if err != nil {
		return response, err
	}
	r.audit.Info("extensions.ui.prompt", "promptId", prompt.PromptID, "extension", p.ExtensionID, "kind",
		p.Request.Kind)
	select {
	case response.Value = <-prompt.answer:
	case <-ctx.Done():
		r.withdraw(prompt)
	}
	return response, nil
}

// withdraw reports whether the prompt was still open.
func (r *remoteControl) withdraw(prompt *remotePrompt) (open bool) {
	r.change(func() {
		open = slices.Contains(r.prompts, prompt)
		r.prompts = slices.DeleteFunc(r.prompts, func(other *remotePrompt) bool { return other == prompt })
	})
	return open
}

func (r *remoteControl) run(ctx context.Context, name, args string) (busy progress, err error) {
	command := &remoteCommand{}
	r.change(func() {
		if r.command == nil || r.command.ended {
			r.command = command
		} else if err = api.Errorf(api.Busy, "another command has not ended"); len(r.prompts) > 0 {
			busy.Prompt = r.prompts[0]
		}
	})
	if err != nil {
		return busy, err
	}
	go func() { // it outlives this call if it asks a question
		var result session.Result
		lasting := context.WithoutCancel(ctx)
		err := r.session.followPlugins(lasting)
		if err == nil {
			result, err = r.session.RunCommand(lasting, name, args)
		}
		r.change(func() { *command = remoteCommand{true, result.Text, err} })
	}()
	return r.follow(ctx, command)
}

// waitingFor returns the open prompt with that id, if value can answer it.
func (r *remoteControl) waitingFor(id string, value any) (*remotePrompt, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.prompts, func(p *remotePrompt) bool { return p.PromptID == id })
	if i < 0 {
		return nil, errNoPrompt(id)
	}
	_, isBool := value.(bool)
	text, isText := value.(string)
	switch request := r.prompts[i].Request; {
	case value == nil:
	case request.Kind == "confirm" && !isBool:
		return nil, api.Errorf(api.InvalidArgument, "a confirm takes true or false")
	case request.Kind != "confirm" && !isText:
		return nil, api.Errorf(api.InvalidArgument, "this prompt takes a string")
	case request.Kind == "select" && !slices.Contains(request.Options, text):
		return nil, api.Errorf(api.InvalidArgument, "%q is not among the options %q", text, request.Options)
	}
	return r.prompts[i], nil
}

func errNoPrompt(id string) error {
	return api.Errorf(api.NotFound, "no prompt %q is waiting; it may have been answered, or have timed out", id)
}

func (r *remoteControl) respond(ctx context.Context, id string, value any) (progress, error) {
	prompt, err := r.waitingFor(id, value)
	if err != nil {
		return progress{}, err
	}
	var command *remoteCommand
	r.change(func() { command = r.command })
	if !r.withdraw(prompt) {
		return progress{}, errNoPrompt(id)
	}
	r.audit.Info("extensions.ui.respond", "promptId", id, "extension", prompt.ExtensionID)
	prompt.answer <- value
	return r.follow(ctx, command)
}

// follow waits for the command's end or its next prompt. Cancelling the call stops the command.
func (r *remoteControl) follow(ctx context.Context, command *remoteCommand) (progress, error) {
	for {
		r.mu.Lock()
		p, state, changed := progress{OK: true, Text: command.text}, *command, r.changed
		if !state.ended && len(r.prompts) > 0 {
			p.Prompt = r.prompts[0]
		}
		if state.ended || p.Prompt != nil {
			p.UI, r.notices = r.notices, nil
			r.mu.Unlock()
			return p, state.err
		}
		r.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			r.session.Abort()
			return progress{}, context.Cause(ctx)
		}
	}
}
