// Package core provides the Node modules that make no system calls.
package core

import (
	"embed"
	"io"
	"runtime"

	"github.com/pikit-dev/pikit/api/platform"
	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/core/compression"
	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/core/cryptography"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

//go:embed js
var files embed.FS

// Library returns the modules and their globals.
func Library() *engine.Library {
	return &engine.Library{
		Name: "node", Files: files, Modules: engine.ModulesIn(files, platform.Modules()),
		Natives: map[string]func(*engine.Engine) any{
			"core/bytes":  bytesModule,
			"core/host":   hostModule,
			"core/values": valuesModule,
			"core/crypto": cryptography.Module,
			"core/zlib":   compression.Module,
		},
		Globals: map[string]string{
			"Buffer":         "js/buffer/buffer.ts#Buffer",
			"console":        "js/console.ts#default",
			"setTimeout":     "js/timers.ts#setTimeout",
			"setInterval":    "js/timers.ts#setInterval",
			"setImmediate":   "js/timers.ts#setImmediate",
			"clearTimeout":   "js/timers.ts#clearTimeout",
			"clearInterval":  "js/timers.ts#clearInterval",
			"clearImmediate": "js/timers.ts#clearImmediate",
		},
	}
}

// hostModule is "native:core/host".
func hostModule(e *engine.Engine) any {
	return map[string]any{
		"isWindows": runtime.GOOS == "windows",
		"print":     func(text string) { _, _ = io.WriteString(e.Output(), text) }, // as in Node, the console ignores write errors
	}
}
