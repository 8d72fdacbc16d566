package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// All that follows -- is a message, whatever came before it.
func FuzzPiFlags(f *testing.F) {
	f.Add("-p -e a.ts --own=1 --more x -nt @f hi", "--mode -x")
	f.Add("--model", "-")
	f.Fuzz(func(t *testing.T, flags, messages string) {
		parse := func(args []string) ([]string, error) {
			var parsed piFlags
			command := &cobra.Command{}
			parsed.add(command)
			err := parsed.parse(command, args)
			return parsed.words, err
		}
		first, last := strings.Fields(flags), strings.Fields(messages)
		before, err := parse(first)
		if err != nil || slices.Contains(first, "--") {
			return
		}
		after, err := parse(slices.Concat(first, []string{"--"}, last))
		if err == nil && !slices.Equal(after, slices.Concat(before, last)) {
			t.Errorf("got %q", after)
		}
	})
}
