package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/files"
	"github.com/pikit-dev/pikit/runtime/pi/session"
)

const (
	maxPromptBytes = 16 << 20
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

func (f *runFlags) promptText(ctx context.Context, stdin io.Reader) (prompt string, err error) {
	prompt = f.prompt
	if prompt == "-" {
		prompt, err = readPrompt(ctx, stdin)
	}
	if err == nil && strings.TrimSpace(prompt) == "" {
		return "", usagef("the prompt is empty")
	}
	return prompt, err
}

func readPrompt(ctx context.Context, stdin io.Reader) (string, error) {
	data, err := readUntilStopped(ctx, stdin)
	if _, tooLarge := errors.AsType[*files.TooLargeError](err); tooLarge {
		return "", usagef("a prompt may have at most %d MiB", maxPromptBytes>>20)
	}
	return strings.TrimSpace(strings.TrimPrefix(strings.ReplaceAll(string(data), "\r\n", "\n"), "\ufeff")), err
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
