// Package network provides the Node modules for sockets and HTTP.
//
// Go supplies sockets, name lookup, TLS and the HTTP parser. The rest is
// JavaScript over net.Socket, as in Node, so that agents and upgrades work.
package network

import (
	"embed"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	"github.com/pikit-dev/pikit/runtime/internal/surface/platform"
)

//go:embed js
var files embed.FS

// Library returns the modules.
func Library() *engine.Library {
	return &engine.Library{
		Name: "network", Files: osio.WithShared(files), Modules: engine.ModulesIn(files, platform.Modules()),
		Natives: map[string]func(engine.Host) any{
			"net":  netModule,
			"dns":  dnsModule,
			"tls":  tlsModule,
			"http": httpModule,
		},
	}
}
