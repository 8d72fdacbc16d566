package pikobot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pikobot"
	"github.com/pikit-dev/pikit/runtime/internal/js/loader"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pikobot"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/store"
)

// Everything in this file but change and module runs inside [Instance.change].

// change runs work while nothing else loads or unloads a module.
func (in *Instance) change(ctx context.Context, work func() error) error {
	select {
	case in.changing <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-in.ctx.Done():
		return errClosed
	}
	defer func() { <-in.changing }()
	if in.ctx.Err() != nil {
		return errClosed
	}
	return work()
}

// loadAll loads every module into a new engine. One that brings the engine
// down meanwhile is set aside, and the others are loaded again.
func (in *Instance) loadAll(ctx context.Context, opening bool) error {
	for {
		in.unloadAll()
		origins, err := in.origins()
		if err != nil {
			return err
		}
		js, err := in.newEngine()
		if err != nil {
			return err
		}
		in.mu.Lock()
		in.js, in.modules = js, nil
		in.mu.Unlock()

		err = in.loadEach(ctx, origins, opening)
		if fault := faultOf(js); fault != nil && in.blame(fault, maxFaults) {
			continue
		} else if err != nil {
			return err
		}
		in.mu.Lock()
		in.ready = js
		in.mu.Unlock()
		context.AfterFunc(js.Context(), func() { _ = in.restore(in.ctx) }) // the next request tries again, and reports
		return nil
	}
}

func (in *Instance) loadEach(ctx context.Context, origins []origin, opening bool) error {
	halted := func() error { return errors.Join(context.Cause(ctx), context.Cause(in.js.Context())) }
	var loaded []*module
	for _, o := range origins {
		o.skipped = in.options.SkipModules
		switch m, err := in.load(ctx, o); {
		case halted() != nil:
			return halted()
		case err != nil:
			in.giveUp(m, err)
		case m.is(stateLoading):
			loaded = append(loaded, m)
		}
	}
	for _, m := range loaded {
		switch err := in.start(ctx, m); {
		case halted() != nil:
			return halted()
		case err != nil && opening && m.kind != kindGenerated:
			return fmt.Errorf("the instance cannot start, because the start hook of %s failed: %w; mend it, or disable it with --skip-modules", m.path, err)
		case err != nil:
			in.giveUp(m, err)
		}
	}
	return nil
}

// load lists a module, in place of an earlier one with its id, and runs its factory unless it is disabled.
func (in *Instance) load(ctx context.Context, o origin) (*module, error) {
	m := &module{origin: o, in: in, js: in.js, state: stateLoading, failure: o.install.Error, hooks: map[string][]api.Func{}}
	if o.disabled {
		m.state = stateDisabled
	} else if o.skipped {
		m.state = stateSkipped
	}
	in.mu.Lock()
	if i := slices.IndexFunc(in.modules, func(other *module) bool { return other.id == o.id }); i >= 0 && !o.shadowed {
		in.modules[i] = m
	} else {
		in.modules = append(in.modules, m)
	}
	in.mu.Unlock()
	switch faults := in.faults[o.id]; {
	case o.disabled, o.skipped:
		return m, nil
	case o.problem != nil:
		return m, o.problem
	case faults.count >= maxFaults:
		return m, fmt.Errorf("%w, so it is set aside until extensions.enable", faults.last)
	case o.register != nil:
		return m, o.register(m)
	}
	factory, err := m.importFactory(ctx)
	if err != nil {
		return m, in.vault.Error(err)
	}
	return m, m.run(ctx, stubs.BudgetLoad, calling(factory, in.contract.Object("API", adapter{module: m})))
}

func (m *module) importFactory(ctx context.Context) (api.Func, error) {
	if m.kind != kindGenerated {
		return loader.Import(m.js, m.newScope(ctx, m, stubs.BudgetLoad), m.path)
	}
	generated, err := m.in.artifact(m.install.Active)
	if err != nil {
		return nil, err
	}
	return loader.ImportText(m.js, m.newScope(ctx, m, stubs.BudgetLoad), m.in.path("generated/"+m.id+".ts"), generated.Source)
}

func (in *Instance) start(ctx context.Context, m *module) error {
	if err := in.dispatch(ctx, contract.EventStart, nil, []*module{m}).serially(); err != nil {
		return err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	m.state, m.failure = stateActive, ""
	return nil
}

// giveUp unloads a module that failed to initialize. A generated one is not tried again by itself.
func (in *Instance) giveUp(m *module, cause error) {
	m.reportError(stubs.LoadError, "", cause)
	in.unload(stateFailed, m)
	reason := in.vault.Text(cause.Error())
	in.mu.Lock()
	m.failure = reason
	in.mu.Unlock()
	if m.kind == kindGenerated && !m.shadowed {
		if err := in.store.SetInstallState(m.id, store.Disabled, reason); err != nil {
			m.reportError(stubs.LoadError, "disabling", err)
		}
	}
}

// bringUp loads and starts one module beside the running ones, in place of its earlier self.
func (in *Instance) bringUp(o origin) (*module, error) {
	if earlier := in.module(o.id); earlier != nil {
		in.unload(stateDisabled, earlier)
	}
	delete(in.faults, o.id)
	o.disabled = false
	m, err := in.load(in.ctx, o)
	if err == nil {
		err = in.start(in.ctx, m)
	}
	if err == nil && o.kind == kindGenerated {
		err = in.store.SetInstallState(o.id, store.Enabled, "")
	}
	if err != nil {
		in.giveUp(m, err)
	}
	if fault := faultOf(m.js); fault != nil && moduleOf(fault.Scope) == m {
		in.faults[o.id] = faultRecord{maxFaults, fault} // or restoring the engine would run into it again
	}
	return m, err
}

// unload takes modules out of service, and gives those that ran a limited time to clean up, all at once.
func (in *Instance) unload(final string, modules ...*module) {
	in.mu.Lock()
	modules = slices.DeleteFunc(slices.Clone(modules), func(m *module) bool { return m.state != stateLoading && m.state != stateActive })
	for _, m := range modules {
		m.state = stateStopping
	}
	in.tools = slices.DeleteFunc(slices.Clone(in.tools), func(t *tool) bool { return slices.Contains(modules, t.module) })
	maps.DeleteFunc(in.routes, func(_ string, r *route) bool { return slices.Contains(modules, r.module) })
	channels := slices.DeleteFunc(slices.Collect(maps.Values(in.channels)), func(c *channel) bool { return !slices.Contains(modules, c.module) })
	in.mu.Unlock()

	ctx, cancel := in.timed(context.Background(), stubs.BudgetShutdown)
	defer cancel()
	var cleaning sync.WaitGroup
	for _, c := range channels {
		cleaning.Go(func() { c.detach(ctx) })
	}
	in.dispatch(ctx, contract.EventShutdown, nil, modules).concurrently()
	cleaning.Wait()

	in.mu.Lock()
	for _, m := range modules {
		m.state, m.setup = final, nil
	}
	in.mu.Unlock()
	for key := range in.footer(func(m *module) bool { return slices.Contains(modules, m) }) {
		in.setStatus(key, statusEntry{})
	}
}

func (in *Instance) unloadAll() {
	in.mu.Lock()
	in.ready = nil
	in.mu.Unlock()
	if in.js != nil {
		in.unload(stateDisabled, in.modules...)
		in.js.Close()
	}
}

// module returns the listed module with an id, or nil. It may be called from anywhere.
func (in *Instance) module(id string) *module {
	in.mu.Lock()
	defer in.mu.Unlock()
	if i := slices.IndexFunc(in.modules, func(m *module) bool { return m.id == id }); i >= 0 {
		return in.modules[i]
	}
	return nil
}
