package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi"
)

type runFlags struct {
	tool, command, event, input string
	answers, flags              []string
}

type runOutput struct {
	Result api.Value   `json:"result"`
	Edited *api.Object `json:"edited,omitzero"`
	Error  string      `json:"error,omitzero"`
	// UI lists what extensions showed and asked, and Requests all else that they wanted of the host.
	UI          []*api.Object    `json:"ui"`
	Requests    []*api.Object    `json:"requests"`
	Diagnostics []api.Diagnostic `json:"diagnostics"`

	text   string // the result, for a person
	failed bool
}

func init() { commands = append(commands, runCommand) }

func runCommand() *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:   "run PATH... (--tool NAME | --command NAME | --event NAME)",
		Short: "Start a session, and run one tool, command or event in it",
		Long: "Run loads the extensions, fires session_start and does one thing. Dialogs take the --answer values\n" +
			"in order; after those, a terminal asks you. It exits 1 if anything fails to load, throws or times out.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error { return f.run(command, paths) },
	}
	set := command.Flags()
	set.StringVar(&f.tool, "tool", "", "the tool to call")
	set.StringVar(&f.command, "command", "", "the slash command to run")
	set.StringVar(&f.event, "event", "", "the event to fire")
	set.StringVar(&f.input, "input", "", "JSON for a tool or an event, or a command's argument text")
	set.StringArrayVar(&f.answers, "answer", nil, "the answer to the next dialog; true or false for a confirm")
	set.StringArrayVar(&f.flags, "flag", nil, "NAME=VALUE or NAME, for a flag that an extension declares")
	command.MarkFlagsOneRequired("tool", "command", "event")
	command.MarkFlagsMutuallyExclusive("tool", "command", "event")
	addProfileFlag(command)
	addJSONFlag(command)
	return command
}

func (f runFlags) run(command *cobra.Command, paths []string) error {
	input, err := f.parseInput()
	if err != nil {
		return err
	}
	engine, closeEngine, err := openEngine(command)
	if err != nil {
		return err
	}
	defer closeEngine()
	host := newConsoleHost(command, f.answers)
	session, err := engine.NewSession(pi.SessionOptions{Paths: paths, Host: wire.RemoteHost(host.serve), State: wire.State{Flags: f.flagValues()}})
	if err != nil {
		return err
	}
	var output runOutput
	if err = session.Start(command.Context()); err == nil {
		output, err = f.act(command.Context(), session, input)
	}
	if err != nil {
		output.Error, output.failed = err.Error(), true
	}
	output.Result = cmp.Or(output.Result, api.Null)
	output.UI, output.Requests = host.transcript()
	output.Diagnostics = session.Catalog().Diagnostics
	return finish(command, output, output.failed || slices.ContainsFunc(output.Diagnostics, isFailure), func(out io.Writer) {
		output.print(out, command.ErrOrStderr())
	})
}

func isFailure(d api.Diagnostic) bool {
	return slices.Contains([]string{contract.KindLoadError, contract.KindFactoryError, contract.KindHandlerError, contract.KindHandlerTimeout}, d.Kind)
}

func (f runFlags) parseInput() (*api.Object, error) {
	if events := contract.Dialect().Events; f.event != "" {
		if _, known := events[f.event]; !known {
			return nil, usagef("there is no event %q; the events are %s", f.event, strings.Join(slices.Sorted(maps.Keys(events)), ", "))
		}
	}
	input := &api.Object{}
	if f.command == "" && f.input != "" {
		if err := input.UnmarshalJSON([]byte(f.input)); err != nil {
			return nil, usagef("--input must be a JSON object: %v", err)
		}
	}
	return input, nil
}

func (f runFlags) flagValues() *api.Object {
	values := &api.Object{}
	for _, flag := range f.flags {
		if name, text, hasValue := strings.Cut(flag, "="); hasValue {
			values.Set(name, text)
		} else {
			values.Set(name, true)
		}
	}
	return values
}

func (f runFlags) act(ctx context.Context, session *pi.Session, input *api.Object) (runOutput, error) {
	switch {
	case f.tool != "":
		result, err := session.ExecuteTool(ctx, pi.ToolCall{Name: f.tool, Input: input})
		if err != nil {
			return runOutput{}, err
		}
		return runOutput{Result: result, text: pi.Text(result.Content), failed: *cmp.Or(result.IsError, new(false))}, nil
	case f.event != "":
		outcome, err := session.Emit(ctx, f.event, input)
		return runOutput{Result: outcome.Result, Edited: outcome.Edited}, err
	}
	_, err := session.RunCommand(ctx, strings.TrimPrefix(f.command, "/"), f.input)
	return runOutput{}, err
}

func (o runOutput) print(out, stderr io.Writer) {
	if o.text != "" {
		fmt.Fprintln(out, printable(o.text))
	} else if encoded, err := api.MarshalJSON(o.Result); err == nil && o.Result != api.Null {
		fmt.Fprintln(out, printable(string(encoded)))
	}
	for _, d := range o.Diagnostics {
		printDiagnostic(stderr, shortPath(d.ExtensionID)+": ", d)
	}
	if o.Error != "" {
		fmt.Fprintln(stderr, "pikit:", printable(o.Error))
	}
}
