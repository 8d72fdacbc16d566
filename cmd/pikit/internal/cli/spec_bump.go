package cli

import (
	"github.com/spf13/cobra"

	"github.com/pikit-dev/pikit/gen/upstream"
)

func specBumpCommand() *cobra.Command {
	options := upstream.BumpOptions{Folder: specFolder}
	command := &cobra.Command{
		Use:   "bump RELEASE",
		Short: "Move a checkout to a later release: pins, new names, generated code and a run of the kit",
		Long: `Move a checkout of pikit to a later release of pi.

It moves every pin, adds new members as unsupported and new events as deferred,
regenerates, runs the kit, and lists what needs a decision. It works on a copy,
so a failure leaves the checkout as it was. It needs Go.`,
		Example: "  pikit spec bump latest --dry-run\n  pikit spec bump latest --markdown > body.md",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			s, root, err := chosenSpec(command)
			if err != nil {
				return err
			} else if root == "" || !holdsSpec(root) {
				return usagef("a bump edits a checkout of pikit; run it inside one, or name one with --root")
			}
			options.Root, options.Progress = root, command.ErrOrStderr()
			release, err := misnamed(upstream.Open(command.Context(), s, args[0], options.Progress))
			if err != nil {
				return err
			}
			upgrade, err := upstream.Bump(command.Context(), release, options)
			if err != nil {
				return err
			}
			return printDocument(command, upgrade)
		},
	}
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "report what would change, and write nothing")
	addFormatFlags(command)
	return command
}
