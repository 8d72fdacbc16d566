package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/model"
	"github.com/pikit-dev/pikit/runtime/pi/plugin"
	"github.com/pikit-dev/pikit/runtime/pi/session"
)

// This file opens the agent's session for `run --prompt` and `mcp`.

const (
	apiKeyVariable   = "PIKIT_API_KEY"
	scriptProvider   = "script"
	endpointProvider = "endpoint"
	noModelReply     = "This is a stand-in for a model; choose one with --script, --endpoint or --model. It was sent: {{last}}"
)

// agentFlags mean nothing without an agent.
var agentFlags = []string{"script", "endpoint", "model", "context-window", "max-turns", "system", "resume", "continue", "no-save"}

type sessionFlags struct {
	flags                           []string
	script, endpoint, model, system string
	contextWindow, maxTurns         uint
	resume                          string
	latest, noSave, noPlugins       bool
}

func (f *sessionFlags) add(command *cobra.Command) {
	set := command.Flags()
	set.StringArrayVar(&f.flags, "flag", nil, "NAME=VALUE or NAME, for a flag that an extension declares")
	set.BoolVar(&f.noPlugins, "no-plugins", false, "load only the given paths")
	set.StringVar(&f.script, "script", "", "a file of prepared replies to use as the model")
	set.StringVar(&f.endpoint, "endpoint", "", "the URL of an OpenAI-compatible server; its key is $"+apiKeyVariable)
	set.StringVar(&f.model, "model", "", "the endpoint's model, or AGENT/MODEL of an extension")
	set.UintVar(&f.contextWindow, "context-window", 0, "the size of the model's context in tokens (default 128000)")
	set.UintVar(&f.maxTurns, "max-turns", 0, "stop after this many requests to the model (default 200)")
	set.StringVar(&f.system, "system", "", "the opening of the system prompt")
	set.StringVar(&f.resume, "resume", "", "the id or file of a saved session to go on with")
	set.BoolVar(&f.latest, "continue", false, "go on with this folder's last session")
	set.BoolVar(&f.noSave, "no-save", false, "keep the session in memory only")
	command.MarkFlagsMutuallyExclusive("script", "endpoint")
	command.MarkFlagsMutuallyExclusive("resume", "continue", "no-save")
	command.PreRunE = refuseEmpty
	addDataDirFlag(command)
	addProfileFlag(command)
}

func (f *sessionFlags) flagValues() *api.Object {
	values := &api.Object{}
	for _, flag := range f.flags {
		if name, text, hasValue := strings.Cut(flag, "="); hasValue {
			values.Set(name, text)
		} else {
			values.Set(name, true)
		}
	}
	return values
}

// activePlugins is what the store gives to one command. Its zero value is no store.
type activePlugins struct {
	plugin.Activation
	store *plugin.Store
	audit []slog.Handler
}

func (f *sessionFlags) activate(command *cobra.Command) (*activePlugins, error) {
	if f.noPlugins {
		return &activePlugins{}, nil
	}
	store, err := openStore(command)
	if errors.Is(err, errNoDataDir) { // so no plugin can have been added
		return &activePlugins{}, nil
	} else if err != nil {
		return nil, err
	}
	active, err := store.Activate(".")
	for _, notice := range active.Notices {
		fmt.Fprintln(command.ErrOrStderr(), "pikit:", oneLine(notice))
	}
	return &activePlugins{active, store, []slog.Handler{store.Audit().Handler()}}, err
}

// loadFailure is the refusal to run an agent without an extension that the person named.
type loadFailure struct {
	error
	catalog wire.Catalog
}

// requireOthers fails if an extension that is no plugin's is not loaded. It may be the gate that was to hold the agent back.
func (p *activePlugins) requireOthers(catalog wire.Catalog) error {
	for _, report := range catalog.Reports {
		if report.State == plugin.StateError && !slices.Contains(p.Extensions, report.ExtensionID) {
			return loadFailure{fmt.Errorf("the agent does not work without %s, which is not loaded", shortPath(report.ExtensionID)), catalog}
		}
	}
	return nil
}

// report saves what `plugin show` tells of the last session.
func (p *activePlugins) report(command *cobra.Command, catalog wire.Catalog) {
	if p.Extensions == nil {
		return
	} else if err := p.store.Report(context.WithoutCancel(command.Context()), catalog); err != nil {
		fmt.Fprintln(command.ErrOrStderr(), "pikit: the plugins' diagnostics were not saved:", oneLine(err.Error()))
	}
}

// openSession is a session, with what it was given by the command line and the store.
type openSession struct {
	*session.Session
	paths   []string
	plugins *activePlugins
}

// followPlugins reloads the extensions if other commands have changed which plugins may run.
func (s *openSession) followPlugins(ctx context.Context) error {
	if s.plugins.store == nil {
		return nil
	}
	active, err := s.plugins.store.Activate(".")
	if err != nil || slices.Equal(active.Extensions, s.plugins.Extensions) {
		return err
	}
	s.plugins.Extensions = active.Extensions
	return s.Reload(ctx, append([]string{}, slices.Concat(s.paths, active.Extensions)...)) // nil would keep the old paths
}

// withSession opens a session for the length of use. The caller's options hold its callbacks.
func (f *sessionFlags) withSession(command *cobra.Command, paths []string, options session.Options, use func(*openSession)) error {
	saved, err := f.locate(command, &options)
	if err != nil {
		return err
	} else if options.Models, options.Model, err = f.models(saved); err != nil {
		return err
	}
	plugins, err := f.activate(command)
	if err != nil {
		return err
	}
	engine, closeEngine, err := openEngine(command, plugins.audit...)
	if err != nil {
		return err
	}
	defer closeEngine()
	options.Paths, options.Skills, options.Flags = slices.Concat(paths, plugins.Extensions), plugins.Skills, f.flagValues()
	options.SystemPrompt, options.MaxTurns = f.system, int(min(f.maxTurns, math.MaxInt32))
	options.Require = plugins.requireOthers
	s, err := session.Open(command.Context(), engine, options)
	if err != nil {
		return err
	}
	use(&openSession{s, paths, plugins})
	plugins.report(command, s.Catalog())
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTime)
	defer cancel()
	if err := s.Close(ctx); ctx.Err() == nil {
		return err
	}
	fmt.Fprintln(command.ErrOrStderr(), "pikit: shutdown was cut short after", shutdownTime)
	return nil
}

// locate sets where the session is saved, and returns the one to resume, if any.
func (f *sessionFlags) locate(command *cobra.Command, options *session.Options) (saved session.Saved, err error) {
	if f.noSave {
		return saved, nil
	}
	dir, err := dataDir(command)
	if errors.Is(err, errNoDataDir) && !f.latest && f.resume == "" {
		return saved, usagef("%w or --no-save", err)
	} else if err != nil {
		return saved, err
	}
	if options.Dir = filepath.Join(dir, "sessions"); f.latest {
		saved, err = session.Latest(options.Dir, ".")
	} else if f.resume != "" {
		saved, err = session.Find(options.Dir, f.resume)
	}
	options.Resume = saved.File
	return saved, err
}

// models returns the host's one model, and the choice that overrides a saved binding.
func (f *sessionFlags) models(saved session.Saved) (models []session.Model, chosen string, err error) {
	key := strings.TrimSpace(os.Getenv(apiKeyVariable))
	if err := os.Unsetenv(apiKeyVariable); err != nil { // a bash call of env would put it in the conversation
		return nil, "", err
	}
	m := session.Model{Provider: scriptProvider, ID: model.ScriptID, ContextWindow: int(min(f.contextWindow, math.MaxInt32))}
	switch chosen = f.model; {
	case f.endpoint != "":
		if m.Provider, m.ID = endpointProvider, f.model; saved.Provider == endpointProvider {
			m.ID = cmp.Or(f.model, saved.ModelID)
		}
		endpoint := model.Endpoint{URL: f.endpoint, Model: m.ID, APIKey: key}
		if m.ID == "" {
			return nil, "", usagef("--endpoint needs --model, the server's name for the model")
		} else if err := endpoint.Validate(); err != nil {
			return nil, "", usageError{err}
		}
		m.Client, chosen = endpoint, m.Provider+"/"+m.ID
	case f.script != "":
		m.Client, err = model.LoadScript(f.script)
		chosen = cmp.Or(chosen, m.Provider+"/"+m.ID)
	case saved.Provider == endpointProvider && chosen == "":
		// A file must not decide where the key is sent.
		return nil, "", usagef("this session uses the model %s on an endpoint, whose URL is never saved: pass --endpoint again", saved.ModelID)
	default:
		m.Client = model.NewScript(model.Step{Text: noModelReply, Repeat: true})
	}
	return []session.Model{m}, chosen, err
}
