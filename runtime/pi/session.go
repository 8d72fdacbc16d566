package pi

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pi"
	"github.com/pikit-dev/pikit/runtime/pi/internal/prompt"
	"github.com/pikit-dev/pikit/runtime/pi/internal/serial"
)

// SessionOptions describe a session. Only Paths is needed.
type SessionOptions struct {
	// ID must be unique among the engine's open sessions. Empty makes one up.
	ID string
	// Cwd is the working directory. Empty is the process's.
	Cwd string
	// Paths are extension files, packages or folders, in load order.
	Paths []string
	// Env is added to the environment of the programs that pi.exec runs.
	Env map[string]string
	// State is the first [Session.Update].
	State wire.State
	// Host holds the parts that the program has. They are called on other
	// goroutines, in order, and should return when their context ends.
	Host wire.Host
	// CanAnswer, if set, says whether anybody could answer a dialog now, which ctx.hasUI then
	// follows. It must return at once, and must not call the session.
	CanAnswer func() bool
	// Reason is the reason given to session_start. Empty is "startup".
	Reason string
}

// Session is one conversation's runner: it holds what the extensions' factories
// registered, and dispatches to it.
type Session struct {
	engine    *Engine
	profile   *api.Profile
	id, cwd   string
	env       map[string]string
	reason    string
	host      wire.Host
	canAnswer func() bool

	ctx      context.Context // ends once the session is disposed of
	cancel   context.CancelFunc
	disposed chan struct{}
	outbox   serial.Queue // calls to the host
	notices  serial.Queue // events that nobody waits for
	prompts  prompt.Broker
	// lifecycle is held to load, start, reload or dispose, so that they take turns.
	lifecycle sync.Mutex

	// mu guards the rest, and everything in generations and extensions. It is
	// never held while JavaScript or the host runs.
	mu          sync.Mutex
	paths       []string
	state       state
	current     *generation
	generations int
	operations  map[*operation]bool
	stale       bool // a reload waits for the turn boundary
	closing     bool
}

// NewSession makes a session, which runs nothing before [Session.Start].
func (e *Engine) NewSession(options SessionOptions) (*Session, error) {
	cwd, err := filepath.Abs(options.Cwd)
	if err != nil {
		return nil, err
	}
	s := &Session{
		engine: e, profile: e.profile, id: cmp.Or(options.ID, rand.Text()), cwd: cwd,
		env: maps.Clone(options.Env), reason: cmp.Or(options.Reason, reasonStartup), paths: slices.Clone(options.Paths),
		// Going through Serve turns a part that the host lacks into an UNSUPPORTED error.
		host:      wire.RemoteHost(options.Host.Serve),
		canAnswer: options.CanAnswer,
		disposed:  make(chan struct{}), operations: map[*operation]bool{},
		state: newState(options.Host.UI != nil),
	}
	s.state.apply(options.State)
	s.connectPrompts()

	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, api.Errorf(api.Closed, "the engine is closed")
	} else if e.sessions[s.id] != nil {
		return nil, api.Errorf(api.InvalidArgument, "the session %q is open already", s.id)
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.current = s.newGeneration()
	e.sessions[s.id] = s
	return s, nil
}

// ID returns the session's id.
func (s *Session) ID() string { return s.id }

// Events returns typed methods that fire each event in this session.
func (s *Session) Events() contract.Events { return contract.Events{To: s} }

func (s *Session) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// read returns something of the session's state, in the form that members return.
func read[T any](s *Session, get func(*state) T) (T, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return get(&s.state), nil
}

// Update pushes the state from which extensions' getters answer. Fields left at
// their zero value stay as they are. Set Idle to false for the length of a
// turn: a reload waits for its end.
func (s *Session) Update(ctx context.Context, change wire.State) error {
	s.reloadIfDue(ctx)
	mark := s.outbox.Mark()
	s.mu.Lock()
	if s.closing {
		s.mu.Unlock()
		return errClosed
	}
	s.state.apply(change)
	shadowed := s.dropShadowedCommands()
	if change.Tools != nil || change.ActiveTools != nil || change.ChosenTools != nil || change.Mode != "" || change.AllowedTools != nil || change.DeferTools != nil {
		s.schedule(s.current, publishTools)
	}
	s.mu.Unlock()
	for _, c := range shadowed {
		c.extension.rejectTaken("command", c.name, "the host", stubs.CommandCollisionsReject)
	}
	s.outbox.Flush(ctx, mark)
	s.reloadIfDue(ctx)
	return nil
}
