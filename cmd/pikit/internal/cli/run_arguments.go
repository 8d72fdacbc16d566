package cli

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// freeTextFlags are those for which no text is a value like any other.
var freeTextFlags = []string{"answer", "input", "prompt", "system", "system-prompt", "append-system-prompt"}

// refuseEmpty catches a shell variable that was not set. An empty path would
// mean the working directory, and an empty flag its default.
func refuseEmpty(command *cobra.Command, args []string) (err error) {
	if slices.Contains(args, "") {
		return usagef("an argument is empty")
	}
	command.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, repeats := flag.Value.(pflag.SliceValue); repeats {
			values = list.GetSlice()
		}
		if slices.Contains(values, "") && !slices.Contains(freeTextFlags, flag.Name) {
			err = usagef("--%s is empty", flag.Name)
		}
	})
	return err
}
