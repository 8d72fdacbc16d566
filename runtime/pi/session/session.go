// Package session is a small agent loop that shows how a host drives
// extensions: it asks a model, runs the tools that it calls, fires each event
// at its place, and saves the conversation.
//
// The read, write, edit and bash tools run with the rights of the process, and
// ask nobody. Only an extension's tool_call handler can stop them.
package session

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi"
	"github.com/pikit-dev/pikit/runtime/pi/plugin"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/journal"
)

const defaultMaxTurns = 200

// Options describe a session. The zero value has no extensions, and no model to answer.
type Options struct {
	// Cwd is the working directory. Empty is the process's.
	Cwd string
	// Paths are extension files, packages or folders, in load order.
	Paths []string
	// Skills are listed in the system prompt.
	Skills []plugin.Skill
	// SystemPrompt replaces the opening of the system prompt.
	SystemPrompt string
	// Flags are the values of the flags that extensions declare.
	Flags *api.Object

	// Models are the host's own. Extensions' agents add theirs.
	Models []Model
	// Model chooses one, as [Agent.SetModel] does. Empty keeps a resumed
	// session's binding, and otherwise takes the first of Models.
	Model string
	// MaxTurns bounds the requests between two idle moments. Zero is 200.
	MaxTurns int

	// Dir is where new sessions are saved. Empty keeps them in memory.
	Dir string
	// Resume is the file of a saved session to go on with.
	Resume string

	// Without lists extensions that a resumed session had and may do without. See [MissingError].
	Without []string
	// UI shows extensions' notices and dialogs. Nil means that nobody is there.
	UI func(context.Context, wire.UIParams) (wire.UIResponse, error)
	// CanAnswer is that of [pi.SessionOptions].
	CanAnswer func() bool
	// Require can insist on extensions, as the headless profile does on all that are in Paths.
	// Its error keeps the session from opening or moving to
	// another. It is asked before each tool runs too, since a fault or a reload can remove one.
	Require func(wire.Catalog) error
	// OnEvent hears the agent's events before extensions do, under any profile.
	// It may be called from several goroutines, and must not change payload or wait for the session.
	OnEvent func(event string, payload *api.Object)
	// OnShutdown is called when an extension asks the program to exit.
	OnShutdown func()
}

// Agent is a conversation with an agent. Its methods are safe for concurrent use.
type Agent struct {
	engine  *pi.Engine
	options Options
	// aborting is held while a stop is under way, which must not cut short the events that report it.
	aborting sync.Mutex

	// mu guards the rest, and each conversation. It is never held while an extension or the model runs.
	mu      sync.Mutex
	current *conversation
	// left holds the conversations that a running command has moved away from.
	left  []*conversation
	queue queue
	// run is the agent's present stretch of work, or nil.
	run *run
	// holds counts the reasons why no run may begin.
	holds int
	// paused keeps the queue from running after a stop, until the next prompt.
	paused, closed bool
	// results holds what waiting callers gather, each with its caller's context.
	results map[*Result]context.Context
}

// Open loads the extensions and fires session_start. The caller must call Close.
func Open(ctx context.Context, engine *pi.Engine, options Options) (s *Agent, err error) {
	if options.Cwd, err = filepath.Abs(options.Cwd); err != nil {
		return nil, err
	}
	for _, path := range []*string{&options.Dir, &options.Resume} {
		if *path != "" {
			if *path, err = filepath.Abs(*path); err != nil {
				return nil, err
			}
		}
	}
	options.MaxTurns, options.Paths = cmp.Or(options.MaxTurns, defaultMaxTurns), slices.Clone(options.Paths)
	s = &Agent{engine: engine, options: options, holds: 1, results: map[*Result]context.Context{}}
	saved, reason := journal.New(options.Dir, options.Cwd, ""), "startup"
	if options.Resume != "" {
		if saved, err = journal.Resume(options.Resume); err != nil {
			return nil, err
		}
		reason = "resume"
	}
	if s.current, err = s.newConversation(saved, reason, nil); err != nil {
		return nil, err
	}
	if err := s.begin(ctx); err != nil {
		return nil, errors.Join(err, s.Close(context.WithoutCancel(ctx)))
	}
	s.release()
	return s, nil
}

// begin saves nothing unless the extensions load, so that a failed start is not the latest session.
func (s *Agent) begin(ctx context.Context) error {
	c, name := s.conversation(), s.options.Model
	if err := c.load(ctx); err != nil {
		return err
	}
	// The model is chosen before session_start, whose handlers may choose another.
	// An agent's may not exist until after it.
	chosen := name == "" || s.choose(name, false) == nil
	if err := c.start(ctx); err != nil || chosen {
		return err
	}
	return s.SetModel(name)
}

func (s *Agent) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *Agent) conversation() *conversation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// ID returns the session's id. A command that starts, forks or switches the session changes it.
func (s *Agent) ID() string { return s.conversation().runner.ID() }

// File returns where the session is saved from its first entry on, or "".
func (s *Agent) File() string { return s.conversation().journal.Path }

// Catalog lists what the extensions have registered, and their diagnostics.
func (s *Agent) Catalog() wire.Catalog { return s.conversation().runner.Catalog() }

// Messages returns the conversation as it stands after compaction, in pi's shapes. They must not be changed.
func (s *Agent) Messages() []*api.Object { return s.conversation().messages() }

// Unsent returns the messages that still wait for the agent, as after a stop. Closing the session drops them.
func (s *Agent) Unsent() (messages []*api.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, item := range s.queue.messages {
		messages = append(messages, item.message)
	}
	for _, c := range append(slices.Clone(s.left), s.current) {
		messages = slices.Concat(messages, c.afterTurn, c.withNextPrompt)
	}
	return messages
}

// Reload loads extensions afresh, from paths unless that is nil. A running turn ends first.
func (s *Agent) Reload(ctx context.Context, paths []string) error {
	if paths != nil {
		s.locked(func() { s.options.Paths = slices.Clone(paths) })
	}
	return s.conversation().reload(ctx, paths)
}

// Close stops the agent, fires session_shutdown and closes the session's file.
func (s *Agent) Close(ctx context.Context) error {
	var first bool
	s.locked(func() { first, s.closed = !s.closed, true })
	if !first {
		return nil
	}
	s.Abort()
	return errors.Join(s.Wait(ctx), s.closeLeft(ctx), s.conversation().close(ctx, "quit"))
}
