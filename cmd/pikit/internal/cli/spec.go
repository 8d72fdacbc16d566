package cli

import (
	"os"

	"github.com/spf13/cobra"

	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/spec"
	"github.com/pikit-dev/pikit/spec/upstream"
)

func init() { commands = append(commands, specCommand) }

func specCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "spec",
		Short: "Compare pi's releases, verify the spec against one, and move to a new one",
		Long: `Compare pi's releases, verify the spec against one, and move to a new one.

A RELEASE is a version, "latest", an npm tarball, a folder that is or holds pi's
package, or an inventory file. The versions that "pikit spec releases" lists need
neither Node nor a network.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(specInventoryCommand())
	return command
}

func builtinSpec() (*spec.Spec, error) { return spec.Builtin(contract.Dialect().Name) }

func specInventoryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "inventory RELEASE",
		Short: "Read a release with the TypeScript compiler, and print its inventory as JSON",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			s, err := builtinSpec()
			if err != nil {
				return err
			}
			inventory, err := upstream.Read(command.Context(), s, args[0], os.Stderr)
			if err != nil {
				return err
			}
			data, err := upstream.Marshal(inventory)
			if err == nil {
				_, err = command.OutOrStdout().Write(data)
			}
			return err
		},
	}
}
