package pi

import (
	"context"
	"errors"
	"sync"

	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

// machine is an engine's VM and the modules in it. After a fault both are
// replaced, and the extension that was to blame is set aside.
type machine struct {
	options engine.Options
	retired sync.WaitGroup

	mu      sync.Mutex
	js      *engine.VM
	modules map[string]*module
	aside   map[string]error
	closed  bool
}

// vm returns a VM that has not faulted, unless none can be made.
func (m *machine) vm() (*engine.VM, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.js != nil {
		fault := faultOf(m.js)
		if fault == nil || m.closed {
			return m.js, context.Cause(m.js.Context())
		} else if fault.Scope == nil {
			return nil, fault // no extension had run, so another VM would fare no better
		}
		m.aside[fault.Scope.Extension] = fault
		m.retired.Go(m.js.Close)
	}
	js, err := engine.New(m.options)
	m.js, m.modules = js, map[string]*module{}
	return js, err
}

func faultOf(js *engine.VM) *engine.Fault {
	if js == nil || js.Context().Err() == nil {
		return nil
	}
	fault, _ := errors.AsType[*engine.Fault](context.Cause(js.Context()))
	return fault
}

// forget has the module at path imported afresh, even if it was set aside. An
// instance newer than stale stays, so that sessions that reload in turn share it.
func (m *machine) forget(path string, stale *module) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.aside, path)
	if m.modules[path] == stale {
		delete(m.modules, path)
	}
}

func (m *machine) forgetAll() {
	m.mu.Lock()
	defer m.mu.Unlock()
	clear(m.modules)
	clear(m.aside)
}

func (m *machine) close() {
	m.mu.Lock()
	m.closed = true
	js := m.js
	m.mu.Unlock()
	if js != nil {
		js.Close()
	}
	m.retired.Wait()
}
