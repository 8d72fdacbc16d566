// Package pimodules provides what extensions import from pi's own packages.
package pimodules

import (
	"embed"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/runtime/internal/engine"
)

//go:embed js
var files embed.FS

// ModelLender is the part of a scope's owner that pi-ai's complete and stream use.
type ModelLender interface {
	// Complete asks a model for a whole answer. A failure is an answer too,
	// with the stop reason "error". Loop only.
	Complete(model, context *api.Object, options api.Ref) (api.Task[*api.Object], error)
}

// Library returns pi's modules.
func Library() *engine.Library {
	return &engine.Library{Name: "pi", Files: files, Modules: engine.ModulesIn(files, pi.Dialect().Modules)}
}
