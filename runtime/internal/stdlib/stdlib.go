// Package stdlib gathers the libraries that extensions of every dialect get in
// place of Node.
package stdlib

import (
	"sync"

	"github.com/pikit-dev/pikit/runtime/internal/engine"
	"github.com/pikit-dev/pikit/runtime/internal/intl"
	"github.com/pikit-dev/pikit/runtime/internal/language"
	"github.com/pikit-dev/pikit/runtime/internal/loader"
	"github.com/pikit-dev/pikit/runtime/internal/node/core"
	"github.com/pikit-dev/pikit/runtime/internal/node/network"
	"github.com/pikit-dev/pikit/runtime/internal/node/system"
	"github.com/pikit-dev/pikit/runtime/internal/typebox"
	"github.com/pikit-dev/pikit/runtime/internal/wasm"
	"github.com/pikit-dev/pikit/runtime/internal/web"
)

// Libraries returns the shared libraries. Callers must not change them.
var Libraries = sync.OnceValue(func() []*engine.Library {
	return []*engine.Library{
		core.Library(),
		system.Library(),
		network.Library(),
		web.Library(),
		loader.Library(),
		language.Library(),
		intl.Library(),
		wasm.Library(),
		typebox.Library(),
	}
})
