// Package system provides the Node modules for files, processes and the operating system.
package system

import "github.com/pikit-dev/pikit/runtime/internal/engine"

// Library returns the modules and their globals.
func Library() *engine.Library { return &engine.Library{Name: "system"} }
