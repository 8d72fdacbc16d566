package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/files"
	"github.com/pikit-dev/pikit/runtime/pi"
	"github.com/pikit-dev/pikit/runtime/pi/session"
)

const (
	maxPromptBytes = 16 << 20
	// longestStep bounds what is shown of a tool's arguments or failure.
	longestStep = 200
)

type savedSession struct {
	ID   string `json:"id"`
	File string `json:"file"`
}

// converse is `pikit run --prompt`.
func (f *runFlags) converse(command *cobra.Command, paths []string) error {
	prompt, err := f.promptText(command.Context(), command.InOrStdin())
	if err != nil {
		return err
	}
	// A reader that has gone stops the agent in good order, where the signal would end the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := context.WithCancel(command.Context())
	defer stop()
	host := newConsoleHost(command, f.answers)
	view := &liveView{answer: command.OutOrStdout(), steps: command.ErrOrStderr(), stop: stop}
	options := session.Options{CanAnswer: host.canAnswer,
		UI: func(ctx context.Context, p wire.UIParams) (wire.UIResponse, error) {
			if !strings.HasPrefix(p.Request.Kind, "set") {
				view.pause()
			}
			return host.show(ctx, p)
		}}
	if !wantsJSON(command) { // stdout is for the answer alone
		options.OnEvent, host.notices = view.show, view.steps
	}
	var output runOutput
	var catalog wire.Catalog
	var failure error
	err = f.withSession(command, paths, options, func(s *openSession) {
		var result session.Result
		result, failure = s.Prompt(ctx, prompt)
		output.Answer, output.Messages, catalog = &result.Text, append([]*api.Object{}, result.Messages...), s.Catalog()
		output.Unsent = s.Unsent()
		if _, err := os.Stat(s.File()); err == nil {
			output.Session = &savedSession{s.ID(), s.File()}
		}
	})
	if refused, ok := errors.AsType[loadFailure](err); ok {
		catalog, output.refused = refused.catalog, true
	} else if output.Answer == nil {
		return err
	}
	return output.finish(command, host, catalog, cmp.Or(view.failure(), failure, err))
}

func (f *runFlags) promptText(ctx context.Context, stdin io.Reader) (string, error) {
	prompt := f.prompt
	if prompt == "-" {
		data, err := readUntilStopped(ctx, stdin)
		if _, tooLarge := errors.AsType[*files.TooLargeError](err); tooLarge {
			return "", usagef("a prompt may have at most %d MiB", maxPromptBytes>>20)
		} else if err != nil {
			return "", err
		}
		prompt = strings.TrimSpace(strings.TrimPrefix(strings.ReplaceAll(string(data), "\r\n", "\n"), "\ufeff"))
	}
	if strings.TrimSpace(prompt) == "" {
		return "", usagef("the prompt is empty")
	}
	return prompt, nil
}

// readUntilStopped is io.ReadAll that Ctrl-C can end. The read is then left to the process's exit.
func readUntilStopped(ctx context.Context, from io.Reader) ([]byte, error) {
	var data []byte
	ended := make(chan error, 1)
	go func() {
		var err error
		data, err = files.ReadAll("the prompt", from, maxPromptBytes)
		ended <- err
	}()
	select {
	case err := <-ended:
		return data, err
	case <-ctx.Done():
		return nil, api.Errorf(api.Aborted, "stopped while waiting for the prompt on stdin")
	}
}

// liveView prints the answer as it arrives, and beside it a line for each step of the agent.
type liveView struct {
	answer, steps io.Writer
	// stop is called when the answer cannot be written.
	stop func()

	mu sync.Mutex
	// streamed is set once some of the present message is printed, and midLine while its last line is open.
	streamed, midLine bool
	unwritten         error
}

func (v *liveView) failure() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.unwritten
}

func (v *liveView) show(event string, payload *api.Object) {
	v.mu.Lock()
	defer v.mu.Unlock()
	m, update := payload.Object("message"), payload.Object("assistantMessageEvent")
	switch {
	case event == contract.EventMessageUpdate && update.Text("type") == "text_delta":
		v.write(update.Text("delta"))
	case event == contract.EventMessageEnd && m.Text("role") == "assistant":
		if !v.streamed {
			v.write(textOf(m))
		}
		v.endLine()
		v.streamed = false
		if m.Text("stopReason") == "length" {
			v.step("note", "the reply reached the model's limit of tokens")
		}
	case event == contract.EventMessageEnd && m.Text("role") == "custom" && api.Truthy(m.Get("display")):
		v.endLine()
		fmt.Fprintf(v.steps, "[%s] %s\n", oneLine(m.Text("customType")), printable(textOf(m)))
	case event == contract.EventToolExecutionStart:
		v.step(payload.Text("toolName"), payload.Object("args").Clone().String())
	case event == contract.EventToolExecutionEnd && api.Truthy(payload.Get("isError")):
		v.step(payload.Text("toolName")+" failed", textOf(payload.Object("result")))
	case event == contract.EventSessionCompact:
		v.step("compacted", payload.Text("reason"))
	case event == contract.EventSessionCompactFailed:
		v.step("not compacted", payload.Text("errorMessage"))
	}
}

func textOf(m *api.Object) string {
	var blocks []*api.Object
	if api.Decode(m.Get("content"), &blocks) != nil {
		return m.Text("content")
	}
	return pi.Text(blocks)
}

func (v *liveView) write(text string) {
	if text != "" {
		if _, err := fmt.Fprint(v.answer, forOutput(v.answer, text)); err != nil {
			v.unwritten = fmt.Errorf("cannot print the answer: %w", err)
			v.stop()
		}
		v.streamed, v.midLine = true, !strings.HasSuffix(text, "\n")
	}
}

func (v *liveView) step(label, detail string) {
	v.endLine()
	if runes := []rune(detail); len(runes) > longestStep {
		detail = string(runes[:longestStep]) + "…"
	}
	fmt.Fprintf(v.steps, "[%s] %s\n", oneLine(label), oneLine(detail))
}

func (v *liveView) endLine() {
	if v.midLine {
		fmt.Fprintln(v.answer)
	}
	v.midLine = false
}

// pause makes room for a notice or a dialog, if they share the answer's screen.
func (v *liveView) pause() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if isTerminal(v.answer) {
		v.endLine()
	}
}
