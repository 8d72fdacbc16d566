package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/pikit-dev/pikit/runtime/pi/plugin"
)

const dataDirVariable = "PIKIT_DATA_DIR"

var errNoDataDir = usagef("you have no home or configuration folder: pass --data-dir")

func init() { commands = append(commands, pluginCommand) }

func pluginCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "plugin",
		Short: "Import, grant and manage the plugins whose extensions sessions load",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(importCommand(), installCommand(), depsCommand(), listCommand(), showCommand(), enableCommand(),
		changeCommand("disable", "Keep a plugin out of sessions",
			func(c *cobra.Command, store *plugin.Store, id string) (plugin.Plugin, error) {
				return store.SetEnabled(c.Context(), id, false)
			}),
		grantCommand(),
		changeCommand("revoke", "Take back all of a plugin's grants",
			func(c *cobra.Command, store *plugin.Store, id string) (plugin.Plugin, error) {
				return store.SetGrants(c.Context(), id, nil)
			}),
		removeCommand())
	return command
}

func addDataDirFlag(command *cobra.Command) {
	command.Flags().String("data-dir", "",
		"where plugins and sessions are kept (default $"+dataDirVariable+", or pikit in your configuration folder)")
}

func dataDir(command *cobra.Command) (string, error) {
	flag, err := command.Flags().GetString("data-dir")
	if dir := cmp.Or(flag, os.Getenv(dataDirVariable)); dir != "" || err != nil {
		return dir, err
	}
	configuration, err := os.UserConfigDir()
	if err != nil {
		return "", errNoDataDir
	}
	return filepath.Join(configuration, "pikit"), nil
}

func openStore(command *cobra.Command) (*plugin.Store, error) {
	dir, err := dataDir(command)
	if err != nil {
		return nil, err
	}
	return plugin.Open(dir)
}

// storeCommand makes a subcommand that works on the store, with one argument.
func storeCommand(
	use, short string, run func(command *cobra.Command, store *plugin.Store, argument string) error,
) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1), PreRunE: refuseEmpty}
	command.RunE = func(command *cobra.Command, args []string) error {
		store, err := openStore(command)
		if err != nil {
			return err
		}
		return run(command, store, append(args, "")[0])
	}
	addDataDirFlag(command)
	addJSONFlag(command)
	return command
}

// changeCommand makes a subcommand that changes a plugin and prints what became of it.
func changeCommand(
	name, short string, change func(command *cobra.Command, store *plugin.Store, id string) (plugin.Plugin, error),
) *cobra.Command {
	return storeCommand(name+" ID", short, func(command *cobra.Command, store *plugin.Store, id string) error {
		p, err := change(command, store, id)
		if err != nil {
			return err
		}
		row := rowOf(p)
		return finish(command, row, false, func(out io.Writer) {
			fmt.Fprintf(out, "%s: %s, %s\n", row.ID, row.State, row.scope())
		})
	})
}

func enableCommand() *cobra.Command {
	var projects []string
	var everywhere bool
	command := changeCommand("enable", "Let sessions load a plugin, everywhere or in some projects",
		func(c *cobra.Command, store *plugin.Store, id string) (plugin.Plugin, error) {
			if everywhere || projects != nil {
				if p, err := store.SetProjects(c.Context(), id, projects); err != nil {
					return p, err
				}
			}
			return store.SetEnabled(c.Context(), id, true)
		})
	addProjectFlag(command, &projects)
	command.Flags().BoolVar(&everywhere, "everywhere", false, "lift the limit to some projects")
	command.MarkFlagsMutuallyExclusive("project", "everywhere")
	return command
}

func addProjectFlag(command *cobra.Command, projects *[]string) {
	command.Flags().StringArrayVar(projects, "project", nil,
		"limit the plugin to sessions in or below this folder; may be repeated")
}

func removeCommand() *cobra.Command {
	return storeCommand("remove ID", "Forget a plugin, and delete it if it is an imported copy",
		func(command *cobra.Command, store *plugin.Store, id string) error {
			if err := store.Remove(command.Context(), id); err != nil {
				return err
			}
			return finish(command, map[string]any{"id": id, "removed": true}, false, func(out io.Writer) {
				fmt.Fprintln(out, "Removed", id)
			})
		})
}
