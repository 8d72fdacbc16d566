// Package pikobot runs extensions written for Pikobot's SDK.
package pikobot

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pikobot"
	"github.com/pikit-dev/pikit/runtime/internal/binding"
	"github.com/pikit-dev/pikit/runtime/internal/engine"
	"github.com/pikit-dev/pikit/runtime/internal/loader"
	"github.com/pikit-dev/pikit/runtime/internal/schema"
	"github.com/pikit-dev/pikit/runtime/internal/stdlib"
)

// Options configure an [Instance].
type Options struct {
	// Profile is nil for the default.
	Profile *api.Profile
	// Paths are the modules to load, relative to Dir.
	Dir   string
	Paths []string
	// Output receives what modules print. Nil discards it.
	Output io.Writer
}

// Instance is a set of loaded modules.
type Instance struct {
	js          *engine.Engine
	contract    binding.Contract
	diagnostics binding.Ledger
	tools       sync.Map // by name
}

type tool struct {
	execute api.Func
	schema  *schema.Schema
	module  module
}

// Open loads modules. One that fails is a diagnostic, and is skipped.
func Open(ctx context.Context, options Options) (*Instance, error) {
	dialect := contract.Dialect()
	in := &Instance{contract: binding.Contract{Dialect: dialect, Profile: cmp.Or(options.Profile, dialect.Profiles[contract.DefaultProfile])}}
	err := dialect.Check(in.contract.Profile)
	if err == nil {
		in.js, err = engine.New(engine.Options{Libraries: stdlib.Libraries(), Output: options.Output})
	}
	if err != nil {
		return nil, err
	}
	for _, entry := range loader.Discover(options.Dir, options.Paths) {
		m := module{in, entry.Path}
		if err := cmp.Or(entry.Err, m.load(ctx)); err != nil {
			m.Report(contract.LoadError("", err.Error()))
		}
	}
	return in, nil
}

// Close ends the instance.
func (in *Instance) Close() { in.js.Close() }

// Diagnostics lists what has gone wrong so far.
func (in *Instance) Diagnostics() []api.Diagnostic { return in.diagnostics.List() }

// Invoke validates the input and runs a tool.
func (in *Instance) Invoke(ctx context.Context, name string, input api.Value) (result *api.Object, err error) {
	found, ok := in.tools.Load(name)
	if !ok {
		return nil, api.Errorf(api.NotFound, "no module has a tool %q", name)
	}
	t := found.(tool)
	if problems := t.schema.Check(input); problems != nil {
		return nil, api.Errorf(api.InvalidArgument, "the input of %s: %s", name, strings.Join(problems, "; "))
	}
	scope := in.js.NewScope(ctx, t.module)
	returned, err := scope.Run(func() (api.Value, error) { return t.execute.Call(rand.Text(), input, scope.Signal()) }, nil)
	if err == nil {
		err = api.Decode(returned, &result)
	}
	return result, err
}

// module is one extension, and its side of the API.
type module struct {
	*Instance
	id string
}

var _ contract.API = module{}

func (m module) load(ctx context.Context) error {
	if budget := m.contract.Profile.Budget(contract.BudgetLoad); budget > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, budget)
		defer cancel()
	}
	factory, err := loader.Import(m.js, m.js.NewScope(ctx, m), m.id)
	if err == nil {
		_, err = m.js.NewScope(ctx, m).Run(func() (api.Value, error) { return factory.Call(m.contract.Object("API", m)) }, nil)
	}
	return err
}

func (m module) Report(d api.Diagnostic) {
	d.ExtensionID = m.id
	m.diagnostics.Add(d)
}

func (m module) API() contract.API { return m }

func (m module) Call(member *api.Member, args []api.Value) (api.Value, error) {
	return contract.Dispatch(m, member.ID, args)
}

func (m module) Inert(member *api.Member) {
	profile := m.contract.Profile
	m.Report(contract.UnsupportedAPI(member.Label, string(profile.Members[member.ID]), profile.Name))
}

func (m module) Type() (api.Value, error) { return m.js.Export("typebox", "Type"), nil }

func (m module) RegisterTool(d contract.ToolDefinition) error {
	if d.Execute == nil || d.Parameters.Text("type") != "object" || d.Parameters.Get("additionalProperties") != false {
		return api.Errorf(api.InvalidArgument, "the tool %q needs execute, and an object schema with additionalProperties false", d.Name)
	}
	compiled, err := schema.Compile(d.Parameters)
	if err != nil {
		return err
	} else if _, taken := m.tools.LoadOrStore(d.Name, tool{d.Execute, compiled, m}); taken {
		return api.Errorf(api.InvalidArgument, "there is a tool %q already", d.Name)
	}
	return nil
}
