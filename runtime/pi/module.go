package pi

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/runtime/internal/binding"
	"github.com/pikit-dev/pikit/runtime/internal/loader"
)

// module is an extension's code, evaluated once for all the sessions of an engine.
type module struct {
	ready   chan struct{}
	factory api.Func
	err     error

	// What top-level code causes is owed to every session, later ones too.
	mu          sync.Mutex
	diagnostics binding.Ledger
	users       map[*extension]bool
}

// importModule waits for the module at path. The import itself belongs to no
// session, so one that closes meanwhile does not spoil it for the others.
func (e *Engine) importModule(ctx context.Context, path string) (*module, error) {
	e.mu.Lock()
	m := e.modules[path]
	if m == nil {
		m = &module{ready: make(chan struct{}), users: map[*extension]bool{}}
		e.modules[path] = m
		go e.evaluate(m, path)
	}
	e.mu.Unlock()
	select {
	case <-m.ready:
		return m, m.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (e *Engine) evaluate(m *module, path string) {
	defer close(m.ready)
	scope := e.js.NewScope(e.js.Context(), m)
	defer limit(scope.Retire, e.profile.Budget(contract.BudgetLoad), "loading")()
	if m.factory, m.err = loader.Import(e.js, scope, path); m.err != nil {
		e.forget(path, m) // the next session tries again
	}
}

// forget drops a module from the cache, unless it was replaced already.
func (e *Engine) forget(path string, m *module) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.modules[path] == m {
		delete(e.modules, path)
	}
}

// limit calls expire once budget has passed, unless stop is called first.
func limit(expire func(error), budget time.Duration, what string) (stop func() bool) {
	if budget <= 0 {
		return func() bool { return true }
	}
	return time.AfterFunc(budget, func() {
		expire(&api.Error{Code: api.TimedOut, Name: "AbortError", Message: fmt.Sprintf("%s did not finish within %s", what, budget)})
	}).Stop
}

// Report implements engine.Owner.
func (m *module) Report(d api.Diagnostic) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.diagnostics.Add(d)
	for x := range m.users {
		x.report(d)
	}
}

func (m *module) attach(x *extension) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.users[x] = true
	for _, d := range m.diagnostics.List() {
		x.report(d)
	}
}

func (m *module) detach(x *extension) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.users, x)
}
