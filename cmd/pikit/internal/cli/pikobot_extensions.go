package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/files"
	"github.com/pikit-dev/pikit/runtime/pikobot"
	"github.com/pikit-dev/pikit/runtime/pikobot/daemon"
)

func (f *instanceFlags) extensionsCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "extensions", Short: "List, check, approve and switch modules", Args: cobra.NoArgs, RunE: needsSubcommand,
	}
	add := func(use, short string, run func(*cobra.Command, []string) error) {
		child := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(strings.Count(use, " ")), RunE: run}
		addJSONFlag(child)
		command.AddCommand(child)
	}
	byID := func(child *cobra.Command, args []string) error {
		return f.print(child, "extensions."+child.Name(), api.ObjectOf("id", args[0]))
	}
	add("list", "List the modules, with their states and tools", f.listModules)
	add("validate FILE", "Check a generated module without running it, and print its hash and approval id",
		f.validateModule)
	add("review APPROVAL", "Print what an approval would activate", byID)
	add("approve APPROVAL HASH", "Activate the generated module that has exactly this hash",
		func(child *cobra.Command, args []string) error {
			return f.activate(child, "extensions.approve",
				api.ObjectOf("id", args[0], "hash", args[1], "decision", true))
		})
	add("rollback MODULE", "Go back to a generated module's previous version",
		func(child *cobra.Command, args []string) error {
			return f.activate(child, "extensions.rollback", api.ObjectOf("id", args[0]))
		})
	add("enable MODULE", "Load a module, now and from now on", byID)
	add("disable MODULE", "Unload a module, and keep its records", byID)
	return command
}

func (f *instanceFlags) validateModule(command *cobra.Command, args []string) error {
	data, err := files.Read(args[0], daemon.MaxRequest)
	if err != nil {
		return err
	}
	module, err := pikobot.ParseFile(args[0], data)
	if err != nil {
		return fmt.Errorf(
			`%w; a generated module is a JSON object of "sdk", "id", "version", "description" and "source"`, err)
	}
	if err := f.print(command, "extensions.validate",
		api.ObjectOf("module", module)); api.CodeOf(err) == api.InvalidArgument {
		return fmt.Errorf("%s: %w", args[0], err)
	} else if err != nil {
		return err
	}
	return nil
}

// activate ends with a finding if the module failed to initialize.
func (f *instanceFlags) activate(command *cobra.Command, operation string, args *api.Object) error {
	result, err := f.call(command, operation, args)
	if err == nil {
		err = printJSON(command, result)
	}
	if outcome, _ := result.(*api.Object); err == nil && outcome.Get("activated") != true {
		return errFinding
	}
	return err
}

func (f *instanceFlags) listModules(command *cobra.Command, _ []string) error {
	result, err := f.call(command, "extensions.list", nil)
	var modules []struct {
		ID    string   `json:"id"`
		Kind  string   `json:"kind"`
		State string   `json:"state"`
		Tools []string `json:"tools"`
		Error string   `json:"error"`
	}
	if err == nil {
		err = api.Decode(result, &modules)
	}
	if err != nil {
		return err
	}
	return finish(command, result, false, func(out io.Writer) {
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "MODULE\tKIND\tSTATE\tTOOLS")
		for _, m := range modules {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", oneLine(m.ID), m.Kind, m.State,
				strings.Join(m.Tools, ", ")+oneLine(m.Error))
		}
		_ = table.Flush() // as with the lines above, a closed stdout has nobody to tell
	})
}
