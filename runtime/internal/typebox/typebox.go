// Package typebox provides TypeBox, under both of its package names.
package typebox

import (
	"embed"

	"github.com/pikit-dev/pikit/api/platform"
	"github.com/pikit-dev/pikit/runtime/internal/engine"
)

//go:embed js
var files embed.FS

// Library returns the modules.
func Library() *engine.Library {
	return &engine.Library{Name: "typebox", Files: files, Modules: engine.ModulesIn(files, platform.Modules())}
}
