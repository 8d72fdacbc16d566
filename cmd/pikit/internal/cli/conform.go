package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os/exec"
	"regexp"
	goruntime "runtime"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/pikit-dev/pikit/conformance"
	formats "github.com/pikit-dev/pikit/conformance/report"
	"github.com/pikit-dev/pikit/runtime/sidecar"
)

func init() { commands = append(commands, conformCommand) }

// mostOwnWorkers is where more copies of our runtime stop paying: the longest cases are waits.
const mostOwnWorkers = 4

type conformFlags struct {
	dialect, profile, shard, known, export, name string
	cases, run, skip                             []string
	list, verbose                                bool
	workers                                      int
	timeout                                      time.Duration
	output                                       reportFlags
}

func conformCommand() *cobra.Command {
	var f conformFlags
	command := &cobra.Command{
		Use:   "conform [-- COMMAND...]",
		Short: "Run the conformance kit against our runtime, or against COMMAND",
		Long: "Conform plays the cases that a profile selects against a runtime, which serves the wire on its\n" +
			"standard input and output. It exits with 1 if a case fails that is not known to.",
		Example: "  pikit conform --profile headless\n" +
			"  pikit conform --profile mine.yaml --known-failures known.yaml --report junit.xml -- ./my-runtime\n" +
			"  pikit conform --cases test/ --run '^todo/'",
		Args: func(command *cobra.Command, args []string) error {
			// An unset variable must not pass for somebody's runtime.
			if len(args) == 0 && command.ArgsLenAtDash() == 0 {
				return errors.New("no command follows --; leave it out to test pikit's own runtime")
			} else if len(args) > 0 && command.ArgsLenAtDash() != 0 {
				return fmt.Errorf(
					"put -- before the runtime's command, or --cases before a folder of cases; %q has neither", args[0])
			}
			return nil
		},
		RunE: f.conform,
	}
	flags := command.Flags()
	flags.StringVar(&f.dialect, "dialect", "pi", "pi or pikobot")
	flags.StringVar(&f.profile, "profile", "", "a built-in profile's name, or a YAML file (default: the dialect's own)")
	flags.StringArrayVar(&f.cases, "cases", nil,
		"use the cases in this `folder` or file, not the built-in ones (repeatable)")
	flags.StringArrayVar(&f.run, "run", nil, "run only the cases whose names match this `regexp` (repeatable)")
	flags.StringArrayVar(&f.skip, "skip", nil, "skip the cases whose names match this `regexp` (repeatable)")
	flags.StringVar(&f.shard, "shard", "", "run part `i/n` of the cases, counting from 1")
	flags.StringVar(&f.known, "known-failures", "", "a YAML `file` of cases that must fail")
	flags.BoolVar(&f.list, "list", false, "list the cases, and run none")
	flags.StringVar(&f.export, "export", "", "write the cases to this new `folder`, and run none")
	flags.IntVarP(&f.workers, "workers", "j", 1,
		"how many copies of the runtime play cases at once (ours: one a core, up to 4)")
	flags.DurationVar(&f.timeout, "timeout", conformance.DefaultTimeout, "how long one case may take")
	flags.StringVar(&f.name, "name", "", "the runtime's name in reports (default: what it calls itself)")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "name each case on stderr as it ends")
	f.output.add(command)
	command.MarkFlagsMutuallyExclusive("list", "export", "report")
	command.AddCommand(conformReportCommand())
	return command
}

func (f *conformFlags) conform(command *cobra.Command, args []string) error {
	if f.workers < 1 || f.timeout <= 0 {
		return usagef("--workers and --timeout must be above zero")
	} else if format := formats.Format(f.output.format); (f.list || f.export != "") && format != formats.Text &&
		format != formats.JSON {
		return usagef("--list and --export print text or json, not %q", format)
	} else if err := f.output.check(command); err != nil {
		return err
	}
	suite, err := f.suite()
	switch {
	case err != nil:
		return err
	case f.list:
		return listCases(command, suite)
	case f.export != "":
		if err := suite.Export(f.export); err != nil {
			return err
		}
		count := len(suite.Selected())
		return finish(command, map[string]any{"dir": f.export, "cases": count}, false, func(out io.Writer) {
			fmt.Fprintf(out, "wrote %s to %s\n", counted(count, "case"), oneLine(f.export))
		})
	}
	runtime := conformance.Runtime(ownRuntime)
	if len(args) > 0 {
		if _, err := exec.LookPath(args[0]); err != nil {
			return usagef("the runtime cannot be started: %v", err)
		}
		runtime = conformance.Command(args[0], args[1:]...)
	} else if !command.Flags().Changed("workers") {
		f.workers = min(goruntime.GOMAXPROCS(0), mostOwnWorkers)
	}
	progress := newCaseProgress(command.ErrOrStderr(), len(suite.Selected()), f.verbose)
	outcome := suite.Run(command.Context(), runtime, conformance.Options{
		Workers: f.workers, Timeout: f.timeout, Progress: progress.add,
		Repeat: func(name string) string { return f.repeat(name, args) },
	})
	progress.clear()
	if f.name != "" {
		outcome.Runtime = f.name
	}
	if err := f.output.write(command, outcome); err != nil || outcome.OK() {
		return err
	}
	return errFinding
}

func (f *conformFlags) suite() (*conformance.Suite, error) {
	suite, err := misnamed(conformance.Load(f.dialect, f.profile, f.cases...))
	if err == nil && f.known != "" {
		err = suite.ExpectFailures(f.known)
	}
	if err != nil {
		return nil, err
	} else if err := suite.Only(f.run...); err != nil {
		return nil, usagef("--run: %v", err)
	} else if err := suite.Skip(f.skip...); err != nil {
		return nil, usagef("--skip: %v", err)
	}
	if f.shard != "" {
		first, second, _ := strings.Cut(f.shard, "/")
		index, _ := strconv.Atoi(first)
		count, _ := strconv.Atoi(second)
		if suite.Shard(index, count) != nil {
			return nil, usagef("--shard takes i/n with i from 1 to n, such as 2/4, not %q", f.shard)
		}
	}
	return suite, nil
}

// repeat returns the command line that plays one case as this run did.
func (f *conformFlags) repeat(name string, runtime []string) string {
	words := []string{"pikit", "conform"}
	add := func(flag, value, usual string) {
		if value != usual {
			words = append(words, flag, value)
		}
	}
	add("--dialect", f.dialect, "pi")
	add("--profile", f.profile, "")
	for _, path := range f.cases {
		add("--cases", path, "")
	}
	add("--timeout", f.timeout.String(), conformance.DefaultTimeout.String())
	add("--run", "^"+regexp.QuoteMeta(name)+"$", "")
	if len(runtime) > 0 {
		words = slices.Concat(words, []string{"--"}, runtime)
	}
	return shellLine(words...)
}

func listCases(command *cobra.Command, suite *conformance.Suite) error {
	type row struct {
		Name string `json:"name"`
		Rule string `json:"rule"`
		At   string `json:"at"`
	}
	var rows []row
	for _, c := range suite.Selected() {
		rows = append(rows, row{c.Name, c.Rule, c.Pos.String()})
	}
	return finish(command, map[string]any{"profile": suite.Profile.Name, "cases": rows}, false, func(out io.Writer) {
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		defer table.Flush()
		for _, r := range rows {
			fmt.Fprintf(table, "%s\t%s\n", oneLine(r.Name), oneLine(r.Rule))
		}
	})
}

func ownRuntime(ctx context.Context, in io.Reader, out, stderr io.Writer) error {
	return sidecar.Serve(ctx, in, out,
		sidecar.Options{Version: version(), Output: stderr, Logger: slog.New(slog.DiscardHandler)})
}
