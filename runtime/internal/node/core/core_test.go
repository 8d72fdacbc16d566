package core_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/dop251/goja"
	"github.com/google/go-cmp/cmp"

	"github.com/pikit-dev/pikit/api/platform"
	"github.com/pikit-dev/pikit/runtime/internal/engine"
	"github.com/pikit-dev/pikit/runtime/internal/node/core"
	"github.com/pikit-dev/pikit/runtime/internal/parity"
	"github.com/pikit-dev/pikit/runtime/internal/stdlib"
)

func TestModulesMatchNode(t *testing.T) { parity.Run(t) }

// onLoop runs work on a new engine, and returns what it printed.
func onLoop(t testing.TB, work func(e *engine.Engine) error) string {
	t.Helper()
	var output strings.Builder
	e, err := engine.New(engine.Options{Libraries: stdlib.Libraries(), Output: &output})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	if err := e.Do(t.Context(), func() error { return work(e) }); err != nil {
		t.Fatalf("%+v", err)
	}
	return output.String()
}

// Each module is the first that its engine loads, so no order of imports can hide a cycle.
func TestExportsAreThoseOfTheSpec(t *testing.T) {
	provided := core.Library().Modules
	for name, declared := range platform.Modules() {
		if provided[name] == "" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			var exports []string
			onLoop(t, func(e *engine.Engine) error {
				module := e.Require(name).(*goja.Object)
				exports = module.Keys()
				return nil
			})
			if diff := cmp.Diff(slices.Sorted(slices.Values(declared.Exports)), slices.Sorted(slices.Values(exports))); diff != "" {
				t.Errorf("-declared +real:\n%s", diff)
			}
		})
	}
}
