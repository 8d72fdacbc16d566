package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
)

// consoleHost is the host of `pikit run`. It records every request, shows
// notices, and answers dialogs from --answer or from the person at the terminal.
type consoleHost struct {
	notices io.Writer
	screen  io.Writer
	// typed gives the lines that the person types. It is nil without a terminal.
	typed func() <-chan string

	mu           sync.Mutex
	answers      []string
	ui, requests []*api.Object
}

func newConsoleHost(command *cobra.Command, answers []string) *consoleHost {
	h := &consoleHost{notices: command.OutOrStdout(), screen: command.ErrOrStderr(), answers: answers}
	if wantsJSON(command) {
		h.notices = io.Discard
	}
	if isTerminal(command.InOrStdin()) && isTerminal(h.screen) {
		h.typed = sync.OnceValue(func() <-chan string { return readLines(command.InOrStdin()) })
	}
	return h
}

// readLines reads on a goroutine of its own, so that a withdrawn dialog need not wait for a line.
func readLines(in io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(in); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	return lines
}

func (h *consoleHost) transcript() (ui, requests []*api.Object) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.ui), slices.Clone(h.requests)
}

// serve is an api.Caller. There is no conversation here, so requests about one are only recorded.
func (h *consoleHost) serve(ctx context.Context, method string, params api.Value) (api.Value, error) {
	if method == wire.MethodUI {
		return (&wire.Host{UI: h.show}).Serve(ctx, method, params)
	} else if strings.HasSuffix(method, ".publish") {
		return nil, nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.requests = append(h.requests, api.ObjectOf("method", method, "params", params))
	switch method {
	case wire.MethodComplete, wire.MethodExecuteNestedTool:
		return nil, api.Errorf(api.NotSupported, "%s needs a session with a model", method)
	case wire.MethodConfigureModel:
		return api.ObjectOf("ok", true), nil
	}
	return nil, nil
}

func (h *consoleHost) show(ctx context.Context, p wire.UIParams) (response wire.UIResponse, err error) {
	request := p.Request
	record := api.MustEncode(request).(*api.Object).Set("extensionId", p.ExtensionID)
	record.Set("message", cmp.Or(request.Message, request.Title, *cmp.Or(request.Text, new(""))))
	switch request.Kind {
	case "cancel":
		return response, nil
	case "notify":
		fmt.Fprintf(h.notices, "[%s] %s\n", request.Level, printable(request.Message))
	case "confirm", "select", "input", "editor":
		response.Value, err = h.answer(ctx, p)
		record.Set("answer", response.Value)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ui = append(h.ui, record)
	return response, err
}

func (h *consoleHost) answer(ctx context.Context, p wire.UIParams) (api.Value, error) {
	h.mu.Lock()
	given := h.answers[:min(1, len(h.answers))]
	h.answers = h.answers[len(given):]
	h.mu.Unlock()
	switch {
	case len(given) > 0 && p.Request.Kind == "confirm":
		if yes, ok := yesOrNo(given[0]); ok {
			return yes, nil
		}
		return nil, api.Errorf(api.InvalidArgument, "the dialog %q needs --answer true or false, not %q", p.Request.Title, given[0])
	case len(given) > 0:
		return given[0], nil
	case h.typed == nil:
		return nil, api.Errorf(api.NotSupported, "nobody can answer the dialog %q: pass --answer, or run on a terminal", p.Request.Title)
	}
	return h.ask(ctx, p), nil
}

func yesOrNo(text string) (yes, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "y":
		return true, true
	case "false", "no", "n", "":
		return false, true
	}
	return false, false
}

// ask puts a dialog to the person, until the answer fits. It returns nil for a dismissal.
func (h *consoleHost) ask(ctx context.Context, p wire.UIParams) api.Value {
	request, prompt := p.Request, "> "
	fmt.Fprintf(h.screen, "\n%s (%s) asks:\n%s\n", oneLine(p.ExtensionLabel), shortPath(p.ExtensionID),
		printable(strings.TrimSpace(request.Title+"\n"+cmp.Or(request.Message, request.Placeholder, request.Prefill))))
	for i, option := range request.Options {
		fmt.Fprintf(h.screen, "  %d) %s\n", i+1, oneLine(option))
		prompt = "Number, or Enter for none: "
	}
	if request.Kind == "confirm" {
		prompt = "[y/N] "
	}
	for {
		fmt.Fprint(h.screen, prompt)
		select {
		case line, more := <-h.typed():
			if value, fits := interpret(request, line); !more {
				return nil
			} else if fits {
				return value
			}
		case <-ctx.Done():
			fmt.Fprintln(h.screen, "(withdrawn)")
			return nil
		}
	}
}

func interpret(request wire.UIRequest, line string) (value api.Value, fits bool) {
	number, _ := strconv.Atoi(strings.TrimSpace(line))
	switch {
	case request.Kind == "confirm":
		return yesOrNo(line)
	case request.Kind != "select":
		return line, true
	case number >= 1 && number <= len(request.Options):
		return request.Options[number-1], true
	case slices.Contains(request.Options, line):
		return line, true
	}
	return nil, strings.TrimSpace(line) == ""
}
