// Package system provides the Node modules for files, processes and the operating system.
//
// The working directory, the environment, the umask and the file descriptors
// that extensions see belong to their engine. Nothing that they do to these
// reaches the Go process.
package system

import (
	"embed"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	"github.com/pikit-dev/pikit/runtime/internal/surface/platform"
)

//go:embed js
var files embed.FS

// Library returns the modules and their globals.
func Library() *engine.Library {
	return &engine.Library{
		Name: "system", Files: osio.WithShared(files), Modules: engine.ModulesIn(files, platform.Modules()),
		Globals: engine.GlobalsIn(platform.Globals("system")),
		Natives: map[string]func(engine.Host) any{
			"process": processModule,
			"os":      osModule,
			"fs":      fsModule,
			"watch":   watchModule,
			"child":   childModule,
		},
	}
}
