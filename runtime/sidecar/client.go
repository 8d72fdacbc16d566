package sidecar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/internal/os/supervise"
)

// A client gives up after this many crashes in this time that no new extension is to blame for.
const (
	maxCrashes  = 10
	crashWindow = time.Minute
)

var errClientClosed = api.Errorf(api.Closed, "the client is closed")

// ClientOptions configure a [Client]. The zero value works where pikit is on the PATH.
type ClientOptions struct {
	// Command starts the sidecar. Nil is {"pikit", "serve"}. A program of your
	// own will do, if it calls [Serve] inside guard.Run.
	Command []string
	// Profile says which members work and how results fold. Nil is headless.
	Profile *api.Profile
	// Output receives what extensions print, and the sidecar's audit lines. Nil discards it.
	Output io.Writer
	// Logger hears of crashes. Nil is slog.Default().
	Logger *slog.Logger
	// StallLimit is how long JavaScript may run without yielding. Zero is 30 s, and less is no limit.
	StallLimit time.Duration
	// MemoryLimit is the heap that the sidecar may use, in bytes. Zero is 4 GiB.
	MemoryLimit int64
	// SilenceLimit is how long the sidecar may answer nothing at all before it is killed. Zero is 30 s.
	SilenceLimit time.Duration
}

// Client is a pi.Engine in another process, which contains the faults that
// would end this one. When the sidecar dies, calls in flight fail with the code
// [api.Faulted] and are never sent again. The client starts another, sets the
// extension that was running aside, and opens every session again.
type Client struct {
	options ClientOptions
	ctx     context.Context // ends when there will be no other sidecar
	stop    context.CancelCauseFunc
	done    chan struct{}

	mu       sync.Mutex
	process  *process
	replaced chan struct{} // closed when process changes
	aside    map[string]string
	// history holds all that each extension has registered since it first started, so
	// that the next sidecar can tell whether one that is set aside was a guard.
	history  map[string]wire.Report
	sessions map[string]*RemoteSession
}

// Open starts a sidecar and supervises it until [Client.Close].
func Open(ctx context.Context, options ClientOptions) (*Client, error) {
	if len(options.Command) == 0 {
		options.Command = []string{"pikit", "serve"}
	}
	options.Logger = cmp.Or(options.Logger, slog.Default())
	c := &Client{
		options: options, done: make(chan struct{}), replaced: make(chan struct{}), aside: map[string]string{},
		sessions: map[string]*RemoteSession{},
	}
	c.history = map[string]wire.Report{}
	c.ctx, c.stop = context.WithCancelCause(context.Background())
	if err := c.launch(ctx); err != nil {
		c.stop(err)
		return nil, err
	}
	go c.supervise()
	return c, nil
}

func (c *Client) launch(ctx context.Context) error {
	p, err := startProcess(c.options, c.serveHost)
	if err != nil {
		return err
	}
	c.mu.Lock()
	params := wire.InitializeParams{
		ProtocolVersion: wire.Version, Definition: c.options.Profile, SetAside: maps.Clone(c.aside),
	}
	params.History = slices.Collect(maps.Values(c.history))
	c.mu.Unlock()
	if c.options.StallLimit != 0 {
		params.StallLimit = new(int(c.options.StallLimit.Milliseconds()))
	}
	if _, err := p.Initialize(ctx, params); err != nil {
		p.child.Kill()
		<-p.ended
		return fmt.Errorf("starting %s: %w", c.options.Command[0], err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.replaced)
	c.process, c.replaced = p, make(chan struct{})
	return nil
}

func (c *Client) supervise() {
	defer close(c.done)
	var crashes []time.Time
	for {
		p := c.process // only this goroutine changes it
		select {
		case <-p.ended:
		case <-c.ctx.Done():
			p.finish()
			return
		}
		c.options.Logger.Warn("the sidecar died", "error", p.crash)
		c.options.Logger.Debug("the sidecar's last words", "dump", p.crash.Dump)
		if !c.blame(p.crash) {
			crashes = append(slices.DeleteFunc(crashes, func(at time.Time) bool {
				return time.Since(at) > crashWindow
			}), time.Now())
		}
		err := fmt.Errorf("it died %d times in %s; the last time, %w", len(crashes), crashWindow, p.crash)
		if len(crashes) < maxCrashes {
			err = c.launch(c.ctx)
		}
		if err != nil {
			c.stop(api.Errorf(api.Faulted, "the sidecar was given up: %v", err))
			return
		}
		for _, s := range c.openSessions() {
			s.reopen()
		}
	}
}

// blame sets a crash's extension aside, and reports whether that is news.
func (c *Client) blame(crash *supervise.Crash) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if crash.Extension == "" || c.aside[crash.Extension] != "" {
		return false
	}
	c.aside[crash.Extension] = crash.Error()
	return true
}

// recall adds to the history. Only a session that has started can vouch for a new extension.
func (c *Client) recall(reports []wire.Report, started bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	for _, report := range reports {
		earlier, known := c.history[report.ExtensionID]
		if report.State == "loaded" && (known || started) {
			report.EventNames = union(earlier.EventNames, report.EventNames)
			report.ToolNames = union(earlier.ToolNames, report.ToolNames)
			c.history[report.ExtensionID] = report
		}
	}
}

// living waits for a sidecar that is not known to have died.
func (c *Client) living(ctx context.Context) (*process, error) {
	for {
		c.mu.Lock()
		p, replaced := c.process, c.replaced
		c.mu.Unlock()
		if err := context.Cause(c.ctx); err != nil {
			return nil, err
		} else if p.alive() {
			return p, nil
		}
		select {
		case <-replaced:
		case <-c.ctx.Done():
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (c *Client) serveHost(ctx context.Context, method string, params api.Value) (api.Value, error) {
	fields, _ := params.(*api.Object)
	id := cmp.Or(fields.Text("sessionId"), fields.Text("id"))
	if s := c.Session(id); s != nil {
		return s.host.Serve(ctx, method, params)
	}
	return nil, errNoSession(id)
}

// Session returns the open session with that id, or nil.
func (c *Client) Session(id string) *RemoteSession {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sessions[id]
}

func (c *Client) openSessions() []*RemoteSession {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.sessions))
}

// Close closes every session and ends the sidecar. If ctx ends first, the sidecar is killed.
func (c *Client) Close(ctx context.Context) error {
	var closing sync.WaitGroup
	sessions := c.openSessions()
	errs := make([]error, len(sessions))
	for i, s := range sessions {
		closing.Go(func() { errs[i] = s.Close(ctx) })
	}
	closing.Wait()
	c.stop(errClientClosed)
	defer context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.process.child.Kill()
	})()
	<-c.done
	return cmp.Or(ctx.Err(), errors.Join(errs...))
}
