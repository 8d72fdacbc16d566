// Package driver plays cases against one runtime over the wire, and restarts
// the runtime when a case has broken it.
package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/spec"
)

// The causes of a [Failure].
const (
	Mismatch = "mismatch"
	Refusal  = "refusal"
	Hang     = "hang"
	Crash    = "crash"
	Flood    = "flood"
	Junk     = "junk"
)

// Failure is why a runtime failed a case.
type Failure struct {
	Cause, Message string
	// Step counts from 1, and is 0 outside the steps. At is its place in the case's file.
	Step int
	At   string
	// Diff and Trace are set when a step's trace differs.
	Diff, Trace string
	Stderr      string
}

func (f *Failure) Error() string { return f.Message }

func failf(cause, format string, args ...any) *Failure {
	return &Failure{Cause: cause, Message: fmt.Sprintf(format, args...)}
}

// Driver plays one case at a time. It is not safe for concurrent use.
type Driver struct {
	Runtime func(ctx context.Context, in io.Reader, out, stderr io.Writer) error
	Profile *api.Profile
	// Helpers are written beside every case's own files.
	Helpers map[string][]byte
	// Timeout is how long a case may take, start-up of the runtime included.
	Timeout time.Duration

	// Greeting is the runtime's answer to the last handshake that succeeded.
	Greeting *wire.Greeting

	// link is nil, or has just had a handshake with the profile's own budgets.
	link *connection
}

// Play runs a case. The error is a *[Failure] when the runtime is at fault.
func (d *Driver) Play(ctx context.Context, c *spec.Case) error {
	dir, err := writeFiles(c, d.Helpers)
	defer os.RemoveAll(dir)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, d.Timeout,
		failf(Hang, "the runtime did not answer within %s", d.Timeout))
	defer cancel()

	started := d.link == nil
	if started {
		d.link = connect(d.Runtime)
	}
	link, host := d.link, newScriptedHost()
	link.begin(host)
	if started || len(c.Budgets) > 0 {
		err = d.handshake(ctx, c.Budgets)
	}
	sound := err == nil
	if sound {
		err = newPlayer(c, dir, link, host, d.Timeout/gracesInTimeout).play(ctx)
		host.releaseAll()
		// The next handshake closes this case's sessions, so a fault in closing is this case's.
		closing := d.handshake(ctx, nil)
		sound = closing == nil
		if err == nil {
			err = closing
		}
	}
	if !sound {
		link.close(0)
		d.link = nil
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		failure.Stderr = link.stderr.String()
	}
	return err
}

func (d *Driver) handshake(ctx context.Context, budgets spec.Map[spec.Duration]) error {
	greeting, err := wire.RemoteRuntime(d.link.call).Initialize(ctx, wire.InitializeParams{
		ProtocolVersion: wire.Version, Dialect: d.Profile.Dialect, Profile: d.Profile.Name,
		Definition: d.Profile, Budgets: spec.Milliseconds(budgets),
	})
	if broken := d.link.fault(ctx); broken != nil {
		return broken
	} else if err != nil {
		return failf(Refusal, "the handshake failed: %v", err)
	} else if greeting.ProtocolVersion != wire.Version {
		return failf(Refusal, "the runtime speaks protocol version %d, and the kit version %d",
			greeting.ProtocolVersion, wire.Version)
	}
	d.Greeting = &greeting
	return nil
}

// Close ends the runtime's input, and kills it if it does not exit by itself.
func (d *Driver) Close() {
	if d.link != nil {
		d.link.close(exitTime)
		d.link = nil
	}
}
