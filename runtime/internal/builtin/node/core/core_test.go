package core_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dop251/goja"
	"github.com/google/go-cmp/cmp"

	"github.com/pikit-dev/pikit/runtime/internal/builtin"
	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/core"
	"github.com/pikit-dev/pikit/runtime/internal/builtin/parity"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	"github.com/pikit-dev/pikit/runtime/internal/surface/platform"
)

func TestModulesMatchNode(t *testing.T) { parity.Run(t) }

// onLoop runs work on a new engine, and returns what it printed.
func onLoop(t testing.TB, work func(e *engine.VM) error) string {
	t.Helper()
	var output strings.Builder
	e, err := engine.New(engine.Options{Libraries: builtin.Libraries(), Output: &output})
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
			onLoop(t, func(e *engine.VM) error {
				module := e.Require(name).(*goja.Object)
				exports = slices.DeleteFunc(module.Keys(), func(key string) bool {
					return goja.IsUndefined(module.Get(key))
				})
				return nil
			})
			diff := cmp.Diff(slices.Sorted(slices.Values(declared.Exports)), slices.Sorted(slices.Values(exports)))
			if diff != "" {
				t.Errorf("-declared +real:\n%s", diff)
			}
		})
	}
}

func run(script string) func(*engine.VM) error {
	return func(e *engine.VM) error {
		e.Check(e.Runtime().Set("require", e.Require))
		_, err := e.Runtime().RunString(script)
		return err
	}
}

func TestConsoleWritesToTheEnginesOutput(t *testing.T) {
	if got, want := onLoop(t, run(`console.log("%d", 1, [2]); console.error("bad")`)), "1 [ 2 ]\nbad\n"; got != want {
		t.Errorf("printed %q, want %q", got, want)
	}
}

// goja cannot catch an overflow of the stack, so these must stop before one.
func TestDeepValuesDoNotEndTheEngine(t *testing.T) {
	printed := onLoop(t, run(`
		const nest = (wrap) => Array.from({ length: 3000 }).reduce(wrap, 0), util = require("util");
		for (const wrap of [(a) => [a], (a) => ({ a }), (a) => new Map([[1, a]]), (a) => new Set([a])]) {
			util.inspect(nest(wrap), { depth: null });
			try { util.isDeepStrictEqual(nest(wrap), nest(wrap)) } catch (error) { console.log(error.name) }
		}`))
	if want := strings.Repeat("RangeError\n", 4); printed != want {
		t.Errorf("printed %q, want %q", printed, want)
	}
}

// Close waits for the engine's goroutines, so this would hang.
func TestUnfinishedWorkDoesNotHoldTheEngine(t *testing.T) {
	printed := onLoop(t, run(`
		const zlib = require("zlib");
		zlib.createGunzip();
		console.log(zlib.createGunzip().end(zlib.gzipSync(Buffer.alloc(1 << 20))).readableLength < 1 << 20);`))
	if printed != "true\n" {
		t.Errorf("printed %q: the decoder did not wait for its reader", printed)
	}
}

func BenchmarkOperations(b *testing.B) {
	for name, operation := range map[string]string{
		"join":    `path.join("/home/me", "..", "project", "file.ts")`,
		"emit":    `emitter.emit("x", 1)`,
		"base64":  `Buffer.from(text).toString("base64")`,
		"hash":    `crypto.createHash("sha256").update(text).digest("hex")`,
		"inspect": `util.inspect({ a: 1, b: ["two", { c: null }] })`,
		"write":   `through.write(text)`,
	} {
		b.Run(name, func(b *testing.B) {
			onLoop(b, run(fmt.Sprintf(`
				const [path, crypto, util, Emitter, stream] = ["path", "crypto", "util", "events", "stream"].map((name) => require(name));
				const text = "x".repeat(1000), emitter = new Emitter().on("x", () => {}), through = new stream.PassThrough().on("data", () => {});
				for (let i = 0; i < %d; i++) %s;`, b.N, operation)))
		})
	}
}
