// Package network provides the Node modules for sockets and HTTP.
package network

import "github.com/pikit-dev/pikit/runtime/internal/engine"

// Library returns the modules and their globals.
func Library() *engine.Library { return &engine.Library{Name: "network"} }
