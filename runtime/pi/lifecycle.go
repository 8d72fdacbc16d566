package pi

import (
	"cmp"
	"context"
	"slices"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/runtime/internal/js/loader"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pi"
)

const (
	reasonStartup = "startup"
	reasonReload  = "reload"
	reasonQuit    = "quit"
)

var (
	errClosed  = &api.Error{Code: api.Closed, Name: "AbortError", Message: "the session is closed"}
	errAborted = &api.Error{Code: api.Aborted, Name: "AbortError", Message: "the session's work was stopped"}
	errStale   = &api.Error{Code: api.Closed, Name: "AbortError", Message: "this pi or ctx is stale: its session was closed or reloaded"}
)

// Load imports the extensions and runs their factories, but fires no event. An
// extension that fails is marked in the [Session.Catalog] and is no error here.
// If ctx ends first, the extensions not loaded by then stay unloaded.
func (s *Session) Load(ctx context.Context) error {
	s.lifecycle.Lock()
	defer s.lifecycle.Unlock()
	return s.reach(ctx, "")
}

// Start loads the extensions, unless Load has, and fires session_start once.
func (s *Session) Start(ctx context.Context) error {
	s.lifecycle.Lock()
	defer s.lifecycle.Unlock()
	return s.reach(ctx, s.reason)
}

// advance moves the current generation on, if it is in the phase from.
func (s *Session) advance(from, to phase) (g *generation, moved bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		return nil, false, errClosed
	} else if moved = s.current.phase == from; moved {
		s.current.phase = to
	}
	return s.current, moved, nil
}

func (s *Session) load(ctx context.Context) error {
	g, first, err := s.advance(created, loading)
	if !first {
		return err
	}
	defer close(g.settled)
	js, err := s.engine.machine.vm()
	if err != nil {
		return err
	}
	s.locked(func() { g.js, g.unwatch = js, context.AfterFunc(js.Context(), s.restore) })
	op, err := s.track(ctx, g, untilClosed)
	if err != nil {
		return err
	}
	defer op.finish()
	var paths []string
	s.locked(func() { paths = s.paths })
	for _, entry := range loader.Discover(s.cwd, paths) {
		if entry.Mistake && s.profile.Has(stubs.AbsentExtensionsTolerated) {
			hint := stubs.Dialect().SettingHint("that is a load error", stubs.AbsentExtensionsTolerated)
			s.engine.logger.Warn(entry.Err.Error() + hint)
		} else if op.ctx.Err() == nil && !g.faulted() {
			s.loadExtension(op, entry)
		}
	}
	s.locked(func() { g.cutShort = op.interruption() })
	if _, _, err := s.advance(loading, loaded); err != nil {
		return err
	}
	s.locked(func() { s.schedule(g, publishAll) })
	return context.Cause(op.ctx)
}

func (s *Session) loadExtension(op *operation, entry loader.Entry) {
	g := op.generation
	x := &extension{session: s, generation: g, id: entry.Path, label: entry.Label}
	s.locked(func() { g.extensions = append(g.extensions, x) })
	diagnose, err := stubs.LoadError, entry.Err
	if err == nil {
		var m *module
		if m, err = s.engine.machine.importModule(op.ctx, g.js, entry.Path, s.cwd, s.profile.Budget(stubs.BudgetLoad)); m != nil {
			s.locked(func() { x.module = m })
			m.attach(x)
		}
	}
	if err == nil {
		if s.profile.Has(stubs.LoadFailuresStaged) {
			diagnose = stubs.FactoryError
		}
		inv := op.invocation(x)
		inv.scope.Budget = s.profile.Budget(stubs.BudgetFactory)
		_, err = inv.run(func() (api.Value, error) {
			return x.module.factory.Call(s.engine.contract.Object("API", caller{extension: x}))
		}, ignoreResult)
	}
	if err != nil {
		s.locked(func() { x.failure, x.registrations = err, registrations{} })
		x.report(withStack(diagnose("", err.Error()), err))
	}
}

func (s *Session) start(ctx context.Context, reason string) error {
	g, first, err := s.advance(loaded, started)
	if !first {
		return err
	}
	op, err := s.track(ctx, g, untilAborted)
	if err != nil {
		return err
	}
	defer op.finish()
	_, err = op.emit(contract.EventSessionStart, api.ObjectOf("reason", reason))
	if err != nil || g.faulted() {
		return err
	}
	s.locked(func() {
		for _, x := range g.extensions {
			if x.failure == nil {
				s.engine.history.note(fact{extension: x.id, started: true})
			}
		}
	})
	return nil
}

// Abort stops every running handler, tool and command, closes the dialogs and
// clears the status lines. The session can be used again at once.
func (s *Session) Abort() {
	s.stopOperations(errAborted, untilAborted)
	s.abortTurn()
	s.prompts.Cancel("", "")
	s.clearStatuses()
	s.flushBriefly(-1)
}

// Reload imports the extensions afresh, from paths unless that is nil. It does
// so now if nothing is running, and otherwise at the next turn boundary.
func (s *Session) Reload(ctx context.Context, paths []string) error {
	s.mu.Lock()
	closing := s.closing
	s.stale = s.current.phase != created
	if paths != nil {
		s.paths = slices.Clone(paths)
	}
	for _, x := range s.current.extensions {
		s.engine.machine.forget(x.id, x.module)
	}
	s.mu.Unlock()
	if closing {
		return errClosed
	}
	s.reloadIfDue(ctx)
	return nil
}

func (s *Session) reloadIfDue(ctx context.Context) {
	due := func() bool {
		return s.stale && *s.state.Idle && len(s.operations) == 0 && !s.closing && s.current.phase == started && !s.current.faulted()
	}
	s.mu.Lock()
	if !due() || !s.lifecycle.TryLock() {
		s.mu.Unlock()
		return
	}
	defer s.lifecycle.Unlock()
	old := s.current
	s.stale, s.current = false, s.newGeneration() // calls that arrive from here on wait for the new one
	s.current.phase = reserved
	s.mu.Unlock()

	defer close(old.replaced)
	s.retire(old, reasonReload)
	s.locked(func() { s.current.phase = created })
	// A reload that the caller's deadline cut short would leave the session without its extensions.
	if err := s.reach(context.WithoutCancel(ctx), reasonReload); err != nil {
		s.engine.logger.Debug("reload was interrupted", "session", s.id, "error", err)
	}
}

// Close stops what is running, fires session_shutdown and waits until the
// extensions' programs are gone. However many goroutines call it, that happens
// once. If ctx ends first, Close returns and the clean-up goes on.
func (s *Session) Close(ctx context.Context) error { return s.CloseFor(ctx, reasonQuit) }

// CloseFor is [Session.Close] with another reason for session_shutdown, such as "fork".
func (s *Session) CloseFor(ctx context.Context, reason string) error {
	s.beginClose(cmp.Or(reason, reasonQuit))
	select {
	case <-s.disposed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *Session) beginClose(reason string) {
	s.mu.Lock()
	first := !s.closing
	s.closing = true
	s.mu.Unlock()
	if first {
		s.stopOperations(errClosed, untilClosed)
		go s.dispose(reason)
	}
}

func (s *Session) dispose(reason string) {
	s.lifecycle.Lock()
	defer s.lifecycle.Unlock()
	s.flushBriefly(-1) // answers that are on their way still find their extension
	s.retire(s.current, reason)
	s.flushBriefly(-1)
	s.cancel()
	s.engine.mu.Lock()
	delete(s.engine.sessions, s.id)
	s.engine.mu.Unlock()
	close(s.disposed)
}

// retire ends a generation. The caller holds lifecycle.
func (s *Session) retire(g *generation, reason string) {
	s.prompts.Cancel("", "")
	var reached phase
	s.locked(func() { reached = g.phase })
	if g.unwatch != nil {
		g.unwatch()
	}
	if reached == started && !g.faulted() {
		op, _ := s.track(s.ctx, g, untilDone) // never refused
		_, _ = op.emit(contract.EventSessionShutdown, api.ObjectOf("reason", reason))
		op.finish()
	}
	s.locked(func() { g.phase = draining }) // from here on no program starts
	g.cancel(errStale)
	s.prompts.Sweep()
	g.processes.Wait()
	s.clearStatuses()
	s.locked(func() { g.phase = ended })
	for _, x := range g.extensions {
		if x.module != nil {
			x.module.detach(x)
		}
	}
	if reached >= loaded {
		s.publishFarewell(g)
	}
}
