package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi"
	"github.com/pikit-dev/pikit/runtime/pi/plugin"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/journal"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/message"
)

// The types of the entries that the session reads back.
const (
	entryModel      = "model_change"
	entryThinking   = "thinking_level_change"
	entryName       = "session_info"
	entryCompaction = "compaction"
)

// conversation is one saved history, and the extensions' runner for it.
type conversation struct {
	*Agent
	runner  *pi.Session
	journal *journal.Journal
	// pushing keeps pushes of state in order.
	pushing sync.Mutex

	// The session's mu guards the rest, and the journal.
	busy bool
	// binding holds the provider and id of the model, or is nil.
	binding      *api.Object
	thinking     string
	systemPrompt string
	activeTools  []string
	// skills are the host's and the extensions'. discoveryDue is the reason to ask for those, or "".
	skills       []plugin.Skill
	discoveryDue string
	// loadedOnce holds the extensions that have loaded here. The runner decides what follows if one is lost later.
	loadedOnce []string
	// withNextPrompt and afterTurn are extensions' messages that start no turn themselves.
	withNextPrompt, afterTurn []*api.Object
	// progress takes the updates of the extensions' tools that are running, by call.
	progress map[string]func(*api.Object)
	// unpushed are the entries that the runner has not been given. With diverged, it needs all.
	unpushed []*api.Object
	diverged bool
	// leftFor is the reason for which a command moved on from it.
	leftFor string
}

// newConversation takes over saved. It inherits the binding unless saved has its own.
func (s *Agent) newConversation(
	saved *journal.Journal, reason string, binding *api.Object,
) (c *conversation, err error) {
	c = &conversation{
		Agent: s, journal: saved, binding: binding, diverged: true, progress: map[string]func(*api.Object){},
		thinking: cmp.Or(saved.Last(entryThinking).Text("thinkingLevel"), "off"), skills: s.options.Skills,
		discoveryDue: "startup",
	}
	state := wire.State{
		Flags: s.options.Flags, Header: saved.Header, SessionFile: saved.Path, SessionDir: s.options.Dir,
		Tools: hostTools(),
		Name:  new(saved.Last(entryName).Text("name")), ThinkingLevel: c.thinking,
		SystemPromptOptions: c.promptOptions(nil),
	}
	for _, m := range s.options.Models {
		state.Models = append(state.Models, m.facts())
	}
	if bound := saved.Last(entryModel); bound != nil {
		c.binding = bindingOf(bound.Text("provider"), bound.Text("modelId"))
	} else if binding == nil && len(s.options.Models) > 0 {
		c.binding = bindingOf(s.options.Models[0].Provider, s.options.Models[0].ID)
	}
	// Factories can read the state too.
	state.Model, state.Entries = c.binding, saved.All()
	options := pi.SessionOptions{
		ID: saved.Header.Text("id"), Cwd: s.options.Cwd, State: state, Host: c.host(), Reason: reason,
		CanAnswer: s.options.CanAnswer,
	}
	s.locked(func() { options.Paths = s.options.Paths })
	if c.runner, err = s.engine.NewSession(options); err != nil {
		return nil, errors.Join(err, saved.Close())
	}
	return c, nil
}

func (c *conversation) load(ctx context.Context) error {
	if err := c.runner.Load(ctx); err != nil {
		return err
	}
	if err := cmp.Or(c.unmet(), c.checkSavedExtensions()); err != nil {
		return err
	}
	if line := c.journal.DroppedLine; line > 0 {
		c.warn(ctx, fmt.Sprintf("Line %d of %s was cut short, and is left out.", line, c.journal.Path))
	}
	return nil
}

// warn tells the person of something that the session works without.
func (c *conversation) warn(ctx context.Context, text string) {
	if c.options.UI != nil {
		notice := wire.UIRequest{Kind: "notify", Level: "warning", Message: text}
		_, _ = c.options.UI(ctx, wire.UIParams{SessionID: c.runner.ID(), Request: notice})
	}
}

func (c *conversation) start(ctx context.Context) error {
	c.setSystemPrompt(renderPrompt(c.promptOptions(c.tools())))
	if err := c.runner.Start(ctx); err != nil {
		return err
	}
	if err := c.unmet(); err != nil { // an extension may have failed during session_start
		return err
	}
	return c.discoverIfDue(ctx)
}

func (c *conversation) close(ctx context.Context, reason string) error {
	err := c.runner.CloseFor(ctx, reason)
	c.mu.Lock()
	defer c.mu.Unlock()
	return errors.Join(err, c.journal.Close())
}

func (c *conversation) setSystemPrompt(text string) {
	c.locked(func() { c.systemPrompt = text })
	c.push()
}

// push gives the runner the state from which extensions' getters answer.
func (c *conversation) push() {
	c.pushing.Lock()
	c.pushHeld()
}

// tryPush is push for a call from an extension, which the push under way may be waiting for.
func (c *conversation) tryPush() {
	if c.pushing.TryLock() {
		c.pushHeld()
	}
}

func (c *conversation) pushHeld() {
	defer c.pushing.Unlock()
	window := c.contextWindow()
	c.mu.Lock()
	tokens := c.tokens()
	state := wire.State{
		Idle: new(!c.busy), PendingMessages: new(c.queue.hasMessages()), Model: c.binding,
		SystemPrompt: new(c.systemPrompt), NewEntries: c.unpushed,
		ContextUsage: api.ObjectOf("tokens", tokens, "contextWindow", window,
			"percent", 100*float64(tokens)/float64(window)),
	}
	if c.diverged {
		state.Entries, state.NewEntries, state.LeafID = c.journal.All(), nil, new(c.journal.LeafID)
	}
	c.unpushed, c.diverged = nil, false
	c.mu.Unlock()
	_ = c.runner.Update(context.Background(), state) // it fails only once the runner is closed
}

// append saves a new entry. The caller holds mu, and pushes afterwards.
func (c *conversation) append(kind string, fields *api.Object) (*api.Object, error) {
	entry := c.journal.Append(kind, fields)
	c.unpushed = append(c.unpushed, entry)
	return entry, c.journal.Save(entry)
}

// adopt saves an entry that the runner made. The agent may have added one
// since, which the runner's entry must follow and not replace.
func (c *conversation) adopt(entry *api.Object) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if leaf := c.journal.LeafID; entry.Text("parentId") != leaf && leaf != "" {
		entry, c.diverged = entry.Clone().Set("parentId", leaf), true
	}
	c.journal.Add(entry)
	c.unpushed = append(c.unpushed, entry)
	return c.journal.Save(entry)
}

// save adds a message to the conversation, and returns its entry's id.
func (c *conversation) save(m *api.Object) (string, error) {
	kind, fields := "message", api.ObjectOf("message", m)
	if m.Text("role") == message.RoleCustom {
		kind, fields = "custom_message", m.Clone()
		fields.Delete("role")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for result := range c.results {
		result.add(m)
	}
	bindingErr := c.saveBinding()
	entry, err := c.append(kind, fields)
	return entry.Text("id"), cmp.Or(err, bindingErr)
}

func (c *conversation) messages() []*api.Object {
	c.mu.Lock()
	defer c.mu.Unlock()
	messages, _ := message.OfEntries(c.journal.InContext())
	return messages
}

// tokens is the model's last count plus an estimate of what followed it. The caller holds mu.
func (c *conversation) tokens() (tokens int) {
	for _, entry := range slices.Backward(c.journal.Branch(c.journal.LeafID)) {
		m := message.OfEntry(entry)
		counted, _ := m.Object("usage").Get("totalTokens").(float64)
		if counted > 0 && m.Text("role") == message.RoleAssistant {
			return tokens + int(counted)
		}
		if entry.Text("type") == entryCompaction { // earlier counts include what it removed
			tokens = 0
			kept, _ := message.OfEntries(c.journal.InContext())
			for _, m := range kept {
				tokens += message.Tokens(m)
			}
			break
		} else if m != nil {
			tokens += message.Tokens(m)
		}
	}
	return tokens + message.Tokens(message.User(c.systemPrompt))
}

func (c *conversation) observe(event string, payload *api.Object) {
	if c.options.OnEvent != nil {
		c.options.OnEvent(event, payload)
	}
}

// emit fires an event whose answer the agent needs. Its error ends the work that needed it.
func (c *conversation) emit(ctx context.Context, event string, payload *api.Object) (api.Outcome, error) {
	if ctx.Err() != nil {
		return api.Outcome{}, context.Cause(ctx)
	}
	c.observe(event, payload)
	outcome, err := c.runner.Emit(ctx, event, payload)
	return outcome, cmp.Or(context.Cause(ctx), err)
}

// ask is emit for a result that is an object, or nil.
func (c *conversation) ask(ctx context.Context, event string, payload *api.Object) (*api.Object, error) {
	outcome, err := c.emit(ctx, event, payload)
	result, _ := outcome.Result.(*api.Object)
	return result, err
}

// notify fires an event that reports a fact, also after a stop. A dispatch that is cut short gives nil.
func (c *conversation) notify(ctx context.Context, event string, payload *api.Object) *api.Object {
	if ctx.Err() != nil {
		c.aborting.Lock()
		ctx = context.WithoutCancel(ctx)
		c.aborting.Unlock()
	}
	result, _ := c.ask(ctx, event, payload)
	return result
}

// post fires an event from within an extension's own call, which cannot wait for it.
func (c *conversation) post(event string, payload *api.Object) error {
	c.observe(event, payload)
	return c.runner.Post(event, payload)
}
