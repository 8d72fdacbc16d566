package cli

import (
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/pikit-dev/pikit/runtime/sidecar"
)

func init() { commands = append(commands, serveCommand) }

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the runtime over JSON-RPC on standard input and output",
		Long: "Serve speaks the wire, one message a line, for any number of sessions, until its input ends.\n" +
			"Audit lines and what extensions print go to stderr. --profile applies when the handshake names none.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			profile, err := chosenProfile(command)
			if err != nil {
				return err
			}
			stderr := command.ErrOrStderr()
			defer exitSoon()
			return sidecar.Serve(command.Context(), command.InOrStdin(), command.OutOrStdout(), sidecar.Options{
				Profile: profile, Version: version(), Output: printableWriter{stderr},
				Logger: slog.New(slog.NewTextHandler(stderr, nil)),
			})
		},
	}
	addProfileFlag(command)
	return command
}

// exitSoon ends the process if its last message blocks, as it does when nobody reads stderr.
func exitSoon() { time.AfterFunc(time.Second, func() { os.Exit(exitFinding) }) }
