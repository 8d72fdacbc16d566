// Package web provides the web globals that Node has.
package web

import (
	"embed"

	"github.com/pikit-dev/pikit/runtime/internal/engine"
)

//go:embed js
var files embed.FS

// Library returns the globals.
func Library() *engine.Library {
	return &engine.Library{
		Name: "web", Files: files,
		Globals: map[string]string{
			"AbortController": "js/abort.ts#AbortController",
			"AbortSignal":     "js/abort.ts#AbortSignal",
		},
	}
}
