package sidecar

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/internal/pi/pushed"
	"github.com/pikit-dev/pikit/runtime/pi"
)

var errSessionClosed = api.Errorf(api.Closed, "the session is closed")

// RemoteSession is a [pi.Runner] in a sidecar. It remembers its paths and state, so
// that it can be opened again after a crash. Its extensions then get
// session_start with the reason "reload"; what they kept in memory is lost.
type RemoteSession struct {
	client    *Client
	id        string
	host      wire.Host
	canAnswer func() bool
	// dialogs holds a cancel function by request id, and listeners an OnEvent by call id.
	dialogs, listeners sync.Map

	mu      sync.Mutex
	params  wire.OpenSessionParams // without its state
	state   wire.State
	opening *opening // nil until it is started
	closing bool
	catalog wire.Catalog // the last that was seen
}

var _ pi.Runner = (*RemoteSession)(nil)

// opening is a session's session.open in one process.
type opening struct {
	process *process
	done    chan struct{}
	err     error
}

// NewSession makes a session, which runs nothing before [RemoteSession.Start].
func (c *Client) NewSession(options pi.SessionOptions) (*RemoteSession, error) {
	cwd, err := filepath.Abs(options.Cwd)
	if err != nil {
		return nil, err
	}
	s := &RemoteSession{
		client: c, id: cmp.Or(options.ID, rand.Text()), state: wire.State{HasUI: new(options.Host.UI != nil)},
	}
	s.params = wire.OpenSessionParams{
		SessionID: s.id, Cwd: cwd, Paths: slices.Clone(options.Paths), Env: maps.Clone(options.Env),
		Reason: options.Reason,
	}
	s.host = s.intercept(options.Host)
	s.remember(options.State)
	s.canAnswer = options.CanAnswer

	c.mu.Lock()
	defer c.mu.Unlock()
	if err := context.Cause(c.ctx); err != nil {
		return nil, err
	} else if c.sessions[s.id] != nil {
		return nil, api.Errorf(api.InvalidArgument, "the session %q is open already", s.id)
	}
	c.sessions[s.id] = s
	return s, nil
}

func (s *RemoteSession) remember(change wire.State) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pushed.Merge(&s.state, change)
}

// ID returns the session's id.
func (s *RemoteSession) ID() string { return s.id }

// Start loads the extensions and fires session_start once.
func (s *RemoteSession) Start(ctx context.Context) error {
	_, err := s.ready(ctx, true)
	return err
}

// ready returns a sidecar in which the session is open, and opens it there if need be.
func (s *RemoteSession) ready(ctx context.Context, starting bool) (*process, error) {
	for {
		p, err := s.client.living(ctx)
		if err != nil {
			return nil, err
		}
		o, err := s.openIn(p, starting)
		if err != nil {
			return nil, err
		}
		select {
		case <-o.done:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		// An open that was aborted during session_start has left a usable session.
		if o.process.alive() && !starting && api.CodeOf(o.err) == api.Aborted {
			return o.process, nil
		} else if o.process.alive() {
			return o.process, o.err
		}
	}
}

func (s *RemoteSession) openIn(p *process, starting bool) (*opening, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closing:
		return nil, errSessionClosed
	case s.opening == nil && !starting:
		return nil, api.Errorf(api.InvalidArgument, "the session has not been started")
	case s.opening != nil && s.opening.process.alive():
		return s.opening, nil
	}
	if s.canAnswer != nil {
		s.state.HasUI = new(s.canAnswer())
	}
	o, params := &opening{process: p, done: make(chan struct{})}, s.params
	s.opening, params.State = o, new(s.state)
	go func() {
		defer close(o.done)
		var catalog wire.Catalog
		catalog, o.err = p.OpenSession(s.client.ctx, params)
		if o.err == nil {
			s.client.recall(catalog.Reports, true)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.catalog, s.params.Reason = catalog, "reload"
		}
	}()
	return o, nil
}

// reopen starts to open a started session in the present sidecar.
func (s *RemoteSession) reopen() {
	if p, err := s.client.living(s.client.ctx); err == nil {
		_, _ = s.openIn(p, false) // it is refused only for a session that is not running
	}
}

// control sends a request that must get through even while session_start is
// running. A sidecar that dies meanwhile has no need of it.
func (s *RemoteSession) control(ctx context.Context, send func(*process) error) error {
	s.mu.Lock()
	o := s.opening
	s.mu.Unlock()
	if o == nil {
		return nil
	}
	err := send(o.process)
	if api.CodeOf(err) == api.NotFound { // this request arrived before the session was opened
		select {
		case <-o.done:
			err = send(o.process)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	if !o.process.alive() {
		return nil
	}
	return err
}

// Update pushes the state from which extensions' getters answer.
func (s *RemoteSession) Update(ctx context.Context, change wire.State) error {
	if s.client.Session(s.id) != s {
		return errSessionClosed
	}
	s.remember(change)
	return s.control(ctx, func(p *process) error {
		return p.UpdateSession(ctx, wire.UpdateSessionParams{SessionID: s.id, State: change})
	})
}

// Abort stops every running handler, tool and command.
func (s *RemoteSession) Abort() {
	ctx := s.client.ctx
	// A closed session has nothing to stop.
	_ = s.control(ctx, func(p *process) error { return p.AbortSession(ctx, wire.AbortSessionParams{SessionID: s.id}) })
}

// CancelPrompt closes a dialog as if it were dismissed. An empty requestID closes them all.
func (s *RemoteSession) CancelPrompt(extensionID, requestID string) {
	ctx := s.client.ctx
	params := wire.CancelPromptParams{SessionID: s.id, ExtensionID: extensionID, RequestID: requestID}
	_ = s.control(ctx, func(p *process) error { return p.CancelPrompt(ctx, params) }) // a closed session has no dialogs
}

// Reload imports the extensions afresh, those that were set aside too, from paths unless that is nil.
func (s *RemoteSession) Reload(ctx context.Context, paths []string) error {
	reports := s.Catalog().Reports
	s.client.mu.Lock()
	for _, report := range reports {
		delete(s.client.aside, report.ExtensionID)
	}
	s.client.mu.Unlock()
	if paths != nil {
		s.mu.Lock()
		s.params.Paths = slices.Clone(paths)
		s.mu.Unlock()
	}
	return s.control(ctx, func(p *process) error {
		return p.ReloadSession(ctx, wire.ReloadSessionParams{SessionID: s.id, Paths: paths})
	})
}

// Catalog lists what the extensions have registered. If no sidecar can say, it is the last known list.
func (s *RemoteSession) Catalog() wire.Catalog {
	var catalog wire.Catalog
	ctx, described := s.client.ctx, false
	if p, err := s.ready(ctx, false); err == nil {
		catalog, err = p.DescribeSession(ctx, wire.DescribeSessionParams{SessionID: s.id})
		described = err == nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if described {
		s.catalog = catalog
	}
	return s.catalog
}

// Close stops what is running, fires session_shutdown and waits for the clean-up.
func (s *RemoteSession) Close(ctx context.Context) error { return s.CloseFor(ctx, "") }

// CloseFor is [RemoteSession.Close] with another reason for session_shutdown, such as "fork".
func (s *RemoteSession) CloseFor(ctx context.Context, reason string) error {
	s.mu.Lock()
	s.closing = true
	o := s.opening
	s.mu.Unlock()
	send := func(p *process) error {
		return p.CloseSession(ctx, wire.CloseSessionParams{SessionID: s.id, Reason: reason})
	}
	err := s.control(ctx, send)
	if o != nil && err == nil {
		select {
		case <-o.done:
			err = s.control(ctx, send) // closing twice is harmless, and the first may have overtaken the open
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	s.client.mu.Lock()
	defer s.client.mu.Unlock()
	if s.client.sessions[s.id] == s {
		delete(s.client.sessions, s.id)
	}
	return err
}
