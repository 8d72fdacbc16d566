package pi

import (
	"context"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	"github.com/pikit-dev/pikit/runtime/internal/js/loader"
	"github.com/pikit-dev/pikit/runtime/internal/js/scan"
)

// Scanned is what the source of one extension asks of its host.
type Scanned struct {
	Path string
	Uses []api.Use
}

// Scan finds extensions as a session does, and reads them without running any
// of their code. Paths are relative to cwd. The result is the same under every profile.
func Scan(ctx context.Context, cwd string, paths []string) ([]Scanned, error) {
	e, err := engine.New(engine.Options{Libraries: libraries()})
	if err != nil {
		return nil, err
	}
	defer e.Close()
	host := scan.Host{Engine: e, Dialect: contract.Dialect(), Callbacks: contract.Callbacks(), API: "API", Subscribe: "pi.on"}
	var all []Scanned
	for _, entry := range loader.Discover(cwd, paths) {
		scanned := Scanned{Path: entry.Path}
		if entry.Err != nil {
			scanned.Uses = []api.Use{{File: entry.Path, Kind: api.UseBroken, Name: entry.Label, Detail: entry.Err.Error()}}
		} else if scanned.Uses, err = scan.Extension(ctx, host, entry.Path); err != nil {
			return nil, err
		}
		all = append(all, scanned)
	}
	return all, nil
}
