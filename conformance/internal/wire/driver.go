// Package wire plays cases against one runtime over the wire, and restarts
// the runtime when a case has broken it.
package wire

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/conformance/internal/folder"
	"github.com/pikit-dev/pikit/conformance/internal/peer"
	"github.com/pikit-dev/pikit/spec"
)

// Driver plays one case at a time. It is not safe for concurrent use.
type Driver struct {
	Runtime peer.Program
	Profile *api.Profile
	// Helpers are written beside every case's own files.
	Helpers map[string][]byte
	// Timeout is how long a case may take, start-up of the runtime included.
	Timeout time.Duration

	name string

	// link is nil, or has just had a handshake with the profile's own budgets.
	link *connection
}

// Name returns what the runtime calls itself, and nothing until a handshake has succeeded.
func (d *Driver) Name() string { return d.name }

// Play runs a case. The error is a *[peer.Failure] when the runtime is at fault.
func (d *Driver) Play(ctx context.Context, c *spec.Case) error {
	dir, err := folder.New()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := folder.Write(dir, c, d.Helpers); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, d.Timeout,
		peer.Failf(peer.Hang, "the runtime did not answer within %s", d.Timeout))
	defer cancel()

	started := d.link == nil
	if started {
		d.link = connect(d.Runtime)
	} else {
		d.link.BeginCase()
	}
	link, host := d.link, newScriptedHost()
	link.begin(host)
	if started || len(c.Budgets) > 0 {
		err = d.handshake(ctx, c.Budgets)
	}
	sound := err == nil
	if sound {
		err = newPlayer(c, dir, link, host, peer.Grace(d.Timeout)).play(ctx)
		host.releaseAll()
		// The next handshake closes this case's sessions, so a fault in closing is this case's.
		closing := d.handshake(ctx, nil)
		sound = closing == nil
		if err == nil {
			err = closing
		}
	}
	if !sound {
		link.Close(0)
		d.link = nil
	}
	if failure, ok := errors.AsType[*peer.Failure](err); ok {
		failure.Stderr = link.Stderr()
	}
	return err
}

func (d *Driver) handshake(ctx context.Context, budgets spec.Map[spec.Duration]) error {
	greeting, err := wire.RemoteRuntime(d.link.call).Initialize(ctx, wire.InitializeParams{
		ProtocolVersion: wire.Version, Dialect: d.Profile.Dialect, Profile: d.Profile.Name,
		Definition: d.Profile, Budgets: spec.Milliseconds(budgets),
	})
	if broken := d.link.Fault(ctx); broken != nil {
		return broken
	} else if err != nil {
		return peer.Failf(peer.Refusal, "the handshake failed: %v", err)
	} else if greeting.ProtocolVersion != wire.Version {
		return peer.Failf(peer.Refusal, "the runtime speaks protocol version %d, and the kit version %d",
			greeting.ProtocolVersion, wire.Version)
	}
	d.name = cmp.Or(strings.TrimSpace(greeting.Name+" "+greeting.Version), "unnamed")
	return nil
}

// Close ends the runtime's input, and kills it if it does not exit by itself.
func (d *Driver) Close() {
	if d.link != nil {
		d.link.Close(peer.ExitTime)
		d.link = nil
	}
}
