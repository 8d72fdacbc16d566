package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pikit-dev/pikit/conformance"
	"github.com/pikit-dev/pikit/runtime/sidecar"
	"github.com/pikit-dev/pikit/spec"
)

func init() { commands = append(commands, conformCommand) }

func conformCommand() *cobra.Command {
	var dialect, profile, run string
	command := &cobra.Command{
		Use:   "conform [-- COMMAND...]",
		Short: "Run the conformance kit against our runtime, or against COMMAND",
		RunE: func(command *cobra.Command, args []string) error {
			suite, err := conformance.Load(dialect, profile)
			if err != nil {
				return err
			}
			wanted, err := regexp.Compile(run)
			if err != nil {
				return usagef("--run: %v", err)
			}
			suite.Cases = slices.DeleteFunc(suite.Cases, func(c *spec.Case) bool { return !wanted.MatchString(c.Name) })
			runtime := conformance.Runtime(ownRuntime)
			if len(args) > 0 {
				runtime = conformance.Command(args[0], args[1:]...)
			}
			report := suite.Run(command.Context(), runtime)
			return finish(command, report, report.Failed+report.Skipped > 0, func(out io.Writer) {
				for _, c := range report.Cases {
					if c.Status == conformance.Failed {
						fmt.Fprintf(out, "FAIL %s\n%s\n%s\n", c.Name, printable(c.Failure), printable(c.Stderr))
					}
				}
				fmt.Fprintf(out, "%s: %d passed, %d failed, %d skipped\n", report.Profile, report.Passed, report.Failed, report.Skipped)
			})
		},
	}
	command.Flags().StringVar(&dialect, "dialect", "pi", "pi or pikobot")
	command.Flags().StringVar(&profile, "profile", "", "a built-in profile's name, or a YAML file (default: the dialect's own)")
	command.Flags().StringVar(&run, "run", "", "run only the cases whose names match this regular expression")
	addJSONFlag(command)
	return command
}

func ownRuntime(ctx context.Context, in io.Reader, out, stderr io.Writer) error {
	return sidecar.Serve(ctx, in, out, sidecar.Options{Version: version(), Output: stderr, Logger: slog.New(slog.DiscardHandler)})
}
