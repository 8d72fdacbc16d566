package sidecar

import (
	"context"
	"sync"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pikobot"
)

// openPikobot gives each session an instance of its own.
func openPikobot(profile *api.Profile, host wire.Host, options Options) (*backend, error) {
	var instances sync.Map
	open := func(ctx context.Context, p wire.OpenSessionParams) (wire.Catalog, error) {
		instance, err := pikobot.Open(ctx, pikobot.Options{Profile: profile, Dir: p.Cwd, Paths: p.Paths, Output: options.Output})
		if err != nil {
			return wire.Catalog{}, err
		}
		if old, replaced := instances.Swap(p.SessionID, instance); replaced {
			old.(*pikobot.Instance).Close()
		}
		return wire.Catalog{Diagnostics: instance.Diagnostics()}, nil
	}
	execute := func(ctx context.Context, p wire.ExecuteToolParams) (*api.Object, error) {
		found, ok := instances.Load(p.SessionID)
		if !ok {
			return nil, errNoSession(p.SessionID)
		}
		instance := found.(*pikobot.Instance)
		result, err := instance.Invoke(ctx, p.Name, p.Input)
		_ = host.PublishDiagnostics(ctx, wire.PublishDiagnosticsParams{SessionID: p.SessionID, Diagnostics: instance.Diagnostics()})
		return result, err
	}
	closeAll := func(context.Context) error {
		for _, instance := range instances.Range {
			instance.(*pikobot.Instance).Close()
		}
		return nil
	}
	return &backend{close: closeAll, Runtime: wire.Runtime{OpenSession: open, ExecuteTool: execute}}, nil
}
