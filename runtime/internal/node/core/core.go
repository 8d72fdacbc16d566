// Package core provides the Node modules that make no system calls.
package core

import (
	"embed"

	"github.com/pikit-dev/pikit/api/platform"
	"github.com/pikit-dev/pikit/runtime/internal/engine"
)

//go:embed js
var files embed.FS

// Library returns the modules and their globals.
func Library() *engine.Library {
	return &engine.Library{
		Name: "node", Files: files, Modules: engine.ModulesIn(files, platform.Modules()),
		Globals: map[string]string{
			"setTimeout":    "js/timers.ts#setTimeout",
			"setInterval":   "js/timers.ts#setInterval",
			"clearTimeout":  "js/timers.ts#clearTimeout",
			"clearInterval": "js/timers.ts#clearTimeout",
		},
	}
}
