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
	tool, command, event, prompt, input string
	answers                             []string
	sessionFlags
}

type runOutput struct {
	Result api.Value   `json:"result"`
	Edited *api.Object `json:"edited,omitzero"`
	Error  string      `json:"error,omitzero"`
	// These are for --prompt.
	Answer   *string       `json:"text,omitzero"`
	Messages []*api.Object `json:"messages,omitzero"`
	Session  *savedSession `json:"session,omitzero"`
	// Unsent are the messages that were still queued at the end.
	Unsent []*api.Object `json:"unsent,omitzero"`
	// UI lists what extensions showed and asked, and Requests all else that they wanted of the host.
	UI          []*api.Object    `json:"ui"`
	Requests    []*api.Object    `json:"requests"`
	Diagnostics []api.Diagnostic `json:"diagnostics"`

	text   string // the result, for a person
	failed bool
	// refused is set if the agent did not start, which is then the first thing to say.
	refused bool
}

func init() { commands = append(commands, runCommand) }

func runCommand() *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:   "run [PATH...] (--tool NAME | --command NAME | --event NAME | --prompt TEXT)",
		Short: "Start a session, and run one tool, command, event or prompt in it",
		Long: "Run loads the extensions, fires session_start and does one thing. Dialogs take the --answer values\n" +
			"in order; after those, a terminal asks you. It exits 1 if anything fails to load, throws or " +
			"times out.\n\n" +
			"--prompt runs an agent that can read, write and edit files and run bash, without asking. It also\n" +
			"loads the enabled plugins, as the other forms do with no PATH or with --data-dir.",
		RunE: f.run,
	}
	set := command.Flags()
	set.StringVar(&f.tool, "tool", "", "the tool to call")
	set.StringVar(&f.command, "command", "", "the slash command to run")
	set.StringVar(&f.event, "event", "", "the event to fire")
	set.StringVar(&f.input, "input", "", "JSON for a tool or an event, or a command's argument text")
	set.StringArrayVar(&f.answers, "answer", nil, "the answer to the next dialog; true or false for a confirm")
	set.StringVar(&f.prompt, "prompt", "", "the message for the agent, or /COMMAND; - reads it from stdin")
	command.MarkFlagsOneRequired("tool", "command", "event", "prompt")
	command.MarkFlagsMutuallyExclusive("tool", "command", "event", "prompt")
	command.MarkFlagsMutuallyExclusive("input", "prompt")
	f.add(command)
	addJSONFlag(command)
	return command
}

func (f *runFlags) run(command *cobra.Command, paths []string) error {
	if command.Flags().Changed("prompt") {
		return f.converse(command, paths)
	} else if i := slices.IndexFunc(agentFlags, command.Flags().Changed); i >= 0 {
		return usagef("--%s goes only with --prompt", agentFlags[i])
	}
	profile, err := chosenProfile(command)
	if err != nil {
		return err
	}
	input, err := f.parseInput(profile)
	if err != nil {
		return err
	}
	flags, err := f.flagValues()
	if err != nil {
		return err
	}
	plugins := &activePlugins{}
	if len(paths) == 0 || command.Flags().Changed("data-dir") {
		if plugins, err = f.activate(command, profile); err != nil {
			return err
		}
	}
	paths = append(paths, plugins.Extensions...)
	if len(paths) == 0 {
		return usagef("there is no extension to run: give a PATH, or enable a plugin")
	}
	engine, closeEngine, err := openEngine(command, profile, plugins.audit...)
	if err != nil {
		return err
	}
	defer closeEngine()
	host := newConsoleHost(command, f.answers)
	session, err := engine.NewSession(pi.SessionOptions{
		Paths: paths, Host: wire.RemoteHost(host.serve), State: wire.State{Flags: flags}, CanAnswer: host.canAnswer,
	})
	if err != nil {
		return err
	}
	if session.Load(command.Context()) == nil {
		if err := checkFlags(flags, engine, session.Catalog()); err != nil {
			return err
		}
	}
	var output runOutput
	if err = session.Start(command.Context()); err == nil {
		output, err = f.act(command.Context(), session, input)
	}
	catalog := session.Catalog()
	plugins.report(command, catalog)
	return output.finish(command, host, catalog, err)
}

func (o runOutput) finish(command *cobra.Command, host *consoleHost, catalog wire.Catalog, err error) error {
	if err != nil {
		o.Error, o.failed = err.Error(), true
	}
	o.Result = cmp.Or(o.Result, api.Null)
	o.UI, o.Requests = host.transcript()
	o.Diagnostics = catalog.Diagnostics
	return finish(command, o, o.failed || slices.ContainsFunc(o.Diagnostics, isFailure), func(out io.Writer) {
		o.print(out, command.ErrOrStderr())
	})
}

func isFailure(d api.Diagnostic) bool {
	return slices.Contains([]string{
		contract.KindLoadError, contract.KindFactoryError, contract.KindHandlerError, contract.KindHandlerTimeout,
	}, d.Kind)
}

func (f *runFlags) parseInput(profile *api.Profile) (*api.Object, error) {
	if events := profile.Events; f.event != "" {
		if _, known := events[f.event]; !known {
			return nil, usagef("there is no event %q; the events are %s", f.event,
				strings.Join(slices.Sorted(maps.Keys(events)), ", "))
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

func (f *runFlags) act(ctx context.Context, session *pi.Session, input *api.Object) (runOutput, error) {
	switch {
	case f.tool != "":
		result, err := session.ExecuteTool(ctx, pi.ToolCall{Name: f.tool, Input: input})
		if err != nil {
			return runOutput{}, err
		}
		return runOutput{
			Result: result, text: pi.Text(result.Content), failed: *cmp.Or(result.IsError, new(false)),
		}, nil
	case f.event != "":
		outcome, err := session.Emit(ctx, f.event, input)
		return runOutput{Result: outcome.Result, Edited: outcome.Edited}, err
	}
	_, err := session.RunCommand(ctx, strings.TrimPrefix(f.command, "/"), f.input)
	return runOutput{}, err
}

func (o runOutput) print(out, stderr io.Writer) {
	if o.text != "" {
		fmt.Fprintln(out, forOutput(out, o.text))
	} else if encoded, err := api.MarshalJSON(o.Result); err == nil && o.Result != api.Null {
		fmt.Fprintln(out, forOutput(out, string(encoded)))
	}
	if o.Session != nil && isTerminal(stderr) {
		fmt.Fprintf(stderr, "To go on: --continue, or --resume %s\n", oneLine(o.Session.ID))
	}
	printUnsent(stderr, o.Unsent)
	if o.refused {
		fmt.Fprintln(stderr, "pikit:", printable(o.Error))
	}
	printDiagnostics(stderr, o.Diagnostics)
	if o.Error != "" && !o.refused {
		fmt.Fprintln(stderr, "pikit:", printable(o.Error))
	}
}

func printDiagnostics(out io.Writer, diagnostics []api.Diagnostic) {
	for _, d := range diagnostics {
		printDiagnostic(out, shortPath(d.ExtensionID)+": ", d)
	}
}

func printUnsent(stderr io.Writer, messages []*api.Object) {
	for _, m := range messages {
		fmt.Fprintf(stderr, "[not sent] %s\n", printable(textOf(m)))
	}
}
