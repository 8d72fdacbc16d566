package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi/plugin"
)

// activePlugins is what the store gives to one command. Its zero value is no store.
type activePlugins struct {
	plugin.Activation
	store   *plugin.Store
	audit   []slog.Handler
	command *cobra.Command
	profile *api.Profile
}

func (f *sessionFlags) activate(command *cobra.Command, profile *api.Profile) (*activePlugins, error) {
	if f.noPlugins {
		return &activePlugins{}, nil
	}
	store, err := openStore(command)
	if errors.Is(err, errNoDataDir) { // without a data folder there can be no plugins
		return &activePlugins{}, nil
	} else if err != nil {
		return nil, err
	}
	p := &activePlugins{
		store: store, audit: []slog.Handler{store.Audit().Handler()}, command: command,
		profile: profile,
	}
	if err := p.refresh(); err != nil {
		return nil, err
	}
	for _, notice := range p.Notices {
		fmt.Fprintln(command.ErrOrStderr(), "pikit:", oneLine(notice))
	}
	return p, nil
}

// refresh reads the store again.
func (p *activePlugins) refresh() error {
	active, err := p.store.ActivateUnder(p.profile, ".")
	if damaged, ok := errors.AsType[*plugin.DamagedError](err); ok {
		var ids []string
		for _, broken := range damaged.Plugins {
			ids = append(ids, broken.ID)
		}
		return fmt.Errorf("nothing was started, since %w. %s", err, p.wayOut(ids...))
	} else if err != nil {
		return err
	}
	p.Activation = active
	return nil
}

// wayOut gives the commands that disable plugins.
func (p *activePlugins) wayOut(ids ...string) string {
	var commands []string
	for _, id := range ids {
		line := "pikit plugin disable " + id
		if flag := p.command.Flag("data-dir"); flag.Changed {
			line += " --data-dir " + shellLine(flag.Value.String())
		}
		commands = append(commands, line)
	}
	return "Repair it, or run: " + strings.Join(commands, " && ")
}

// loadFailure is the refusal to run an agent without one of its extensions.
type loadFailure struct {
	error
	catalog wire.Catalog
}

// explainRefusal prints a [loadFailure] with its diagnostics, and returns any other error as it is.
func explainRefusal(command *cobra.Command, err error) error {
	refused, ok := errors.AsType[loadFailure](err)
	if !ok {
		return err
	}
	fmt.Fprintln(command.ErrOrStderr(), "pikit:", printable(err.Error()))
	printDiagnostics(command.ErrOrStderr(), refused.catalog.Diagnostics)
	return errFinding
}

// requireLoaded fails if an extension is not loaded, since it may be the gate that was to
// hold the agent back. A plugin's counts only at the start, and only if the profile says so.
func (p *activePlugins) requireLoaded(catalog wire.Catalog, starting bool) error {
	for _, report := range catalog.Reports {
		path, id := shortPath(report.ExtensionID), p.Owners[report.ExtensionID]
		switch {
		case report.State != plugin.StateError:
		case id == "":
			return loadFailure{fmt.Errorf("the agent does not work without %s, which is not loaded", path), catalog}
		case starting && p.Required:
			return loadFailure{
				fmt.Errorf("the agent does not start, since the plugin %s failed to load. %s", id, p.wayOut(id)),
				catalog,
			}
		}
	}
	return nil
}

// report saves what `plugin show` tells of the last session.
func (p *activePlugins) report(command *cobra.Command, catalog wire.Catalog) {
	if p.Extensions == nil {
		return
	}
	if err := p.store.Report(context.WithoutCancel(command.Context()), catalog); err != nil {
		fmt.Fprintln(command.ErrOrStderr(), "pikit: the plugins' diagnostics were not saved:", oneLine(err.Error()))
	}
}
