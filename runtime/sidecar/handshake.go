package sidecar

import (
	"cmp"
	"context"
	"time"

	"github.com/pikit-dev/pikit/api"
	piapi "github.com/pikit-dev/pikit/api/pi"
	pikobotapi "github.com/pikit-dev/pikit/api/pikobot"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/internal/surface"
	pistubs "github.com/pikit-dev/pikit/runtime/internal/surface/pi"
	pikobotstubs "github.com/pikit-dev/pikit/runtime/internal/surface/pikobot"
)

// backend is one dialect's runtime behind the wire.
type backend interface {
	serve(ctx context.Context, method string, params api.Value) (api.Value, error)
	closeAll(ctx context.Context) error
}

type dialect struct {
	contract       func() *surface.Dialect
	defaultProfile string
	open           func(*api.Profile, wire.Host, Options) (backend, error)
}

var dialects = map[string]dialect{
	"pi":      {pistubs.Dialect, piapi.DefaultProfile, openPi},
	"pikobot": {pikobotstubs.Dialect, pikobotapi.DefaultProfile, openPikobot},
}

func (s *server) Initialize(_ context.Context, p wire.InitializeParams) (wire.Greeting, error) {
	greeting := wire.Greeting{ProtocolVersion: wire.Version, Name: "pikit", Version: s.options.Version}
	if p.ProtocolVersion != wire.Version {
		return greeting, api.Errorf(api.NotSupported, "this runtime speaks protocol version %d, not %d", wire.Version,
			p.ProtocolVersion)
	}
	d, known := dialects[cmp.Or(p.Dialect, "pi")]
	if !known {
		return greeting, api.Errorf(api.NotSupported, "this runtime has no dialect %q", p.Dialect)
	}
	profile := p.Definition
	preset := s.options.Profile
	if profile == nil && p.Profile == "" && preset != nil && preset.Dialect == d.contract().Name {
		profile = preset
	} else if profile == nil {
		var err error
		if profile, err = d.contract().Profile(cmp.Or(p.Profile, d.defaultProfile)); err != nil {
			return greeting, err
		}
	}
	options := s.options
	s.withoutUI.Store(false)
	options.aside, options.history = p.SetAside, p.History
	options.stallLimit = time.Duration(*cmp.Or(p.StallLimit, new(0))) * time.Millisecond
	b, err := d.open(profile.WithBudgets(p.Budgets), wire.RemoteHost(s.callHost), options)
	if err == nil {
		s.replace(b)
	}
	return greeting, err
}

// replace installs a backend and closes the one before it.
func (s *server) replace(b backend) {
	s.mu.Lock()
	old := s.backend
	s.backend = b
	s.mu.Unlock()
	if old != nil {
		ctx, cancel := context.WithTimeout(context.Background(), closingTime)
		defer cancel()
		_ = old.closeAll(ctx) // it fails only by running out of time, and is closed all the same
	}
}
