package session

import (
	"cmp"
	"strings"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/runtime/model"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/message"
)

const (
	defaultWindow   = 128_000
	defaultMaxReply = 8192
)

// Model is one of the host's. A session saves its Provider and ID, and never its address or key.
type Model struct {
	Provider, ID string
	// ContextWindow is its size in tokens. Zero is 128,000.
	ContextWindow int
	Client        model.Client
}

func (m Model) facts() *api.Object {
	return api.ObjectOf("id", m.ID, "name", m.ID, "api", "openai-completions", "provider", m.Provider,
		"reasoning", false,
		"input", []string{"text", "image"}, "cost", api.ObjectOf("input", 0, "output", 0, "cacheRead", 0,
			"cacheWrite", 0),
		"contextWindow", cmp.Or(m.ContextWindow, defaultWindow), "maxTokens", defaultMaxReply)
}

// target is a model that can be asked.
type target struct {
	// owner is the host's provider or the agent's id, which is short enough to type.
	owner string
	facts *api.Object
	// client is nil for an agent's model.
	client model.Client
}

func (t target) name() string { return t.owner + "/" + t.facts.Text("id") }

func (t target) emptyReply() *api.Object { return message.Assistant(t.facts, model.Reply{}) }

func bindingOf(provider, id string) *api.Object { return api.ObjectOf("provider", provider, "id", id) }

func (c *conversation) targets() (targets []target) {
	for _, m := range c.options.Models {
		targets = append(targets, target{m.Provider, m.facts(), m.Client})
	}
	for _, agent := range c.runner.Catalog().Agents {
		for _, facts := range agent.Models {
			targets = append(targets, target{owner: agent.ID, facts: facts})
		}
	}
	return targets
}

func namesOf(targets []target) string {
	var names []string
	for _, t := range targets {
		names = append(names, t.name())
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

func (c *conversation) target(binding *api.Object) (target, error) {
	targets := c.targets()
	for _, t := range targets {
		if t.facts.Text("provider") == binding.Text("provider") && t.facts.Text("id") == binding.Text("id") {
			return t, nil
		}
	}
	if binding == nil {
		return target{}, api.Errorf(api.NotFound, "no model is chosen; the models are: %s", namesOf(targets))
	}
	return target{}, api.Errorf(api.NotFound, "the model %s of %s is not available; bring it back, or choose among: %s",
		binding.Text("id"), binding.Text("provider"), namesOf(targets))
}

// boundTarget looks the binding up each time, which is how a saved one finds its agent again.
func (c *conversation) boundTarget() (target, error) {
	var binding *api.Object
	c.locked(func() { binding = c.binding })
	return c.target(binding)
}

func (c *conversation) contextWindow() int {
	t, _ := c.boundTarget()
	window, _ := t.facts.Get("contextWindow").(float64)
	return cmp.Or(int(window), defaultWindow)
}

// SetModel binds the session to a model, the host's or an extension's, from
// the next request on. name is its id, or OWNER/ID with the provider or the
// agent's id, or an OWNER that has only one.
func (s *Agent) SetModel(name string) error { return s.choose(name, true) }

// choose fires model_select if announces is set, which it must not be before session_start.
func (s *Agent) choose(name string, announces bool) error {
	c := s.conversation()
	var matches []target
	all := c.targets()
	for _, t := range all {
		if name == t.name() || name == t.facts.Text("id") || name == t.owner {
			matches = append(matches, t)
		}
	}
	if len(matches) == 0 {
		return api.Errorf(api.NotFound, "there is no model %q; the models are: %s", name, namesOf(all))
	} else if len(matches) > 1 {
		return api.Errorf(api.InvalidArgument, "%q could be any of: %s", name, namesOf(matches))
	}
	previous, _ := c.boundTarget()
	t := matches[0]
	if err := c.bind(t); err != nil || !announces || previous.name() == t.name() {
		return err
	}
	payload := api.ObjectOf("model", t.facts, "source", "set")
	if previous.facts != nil {
		payload.Set("previousModel", previous.facts)
	}
	return c.post(contract.EventModelSelect, payload)
}

// bind fires no event, because the runtime announces the changes that extensions make.
func (c *conversation) bind(t target) (err error) {
	c.locked(func() {
		c.binding = bindingOf(t.facts.Text("provider"), t.facts.Text("id"))
		err = c.saveBinding()
	})
	c.tryPush()
	return err
}

// saveBinding adds an entry unless the last one says the same. The caller holds mu.
func (c *conversation) saveBinding() (err error) {
	provider, id := c.binding.Text("provider"), c.binding.Text("id")
	if saved := c.journal.Last(entryModel); saved.Text("provider") != provider || saved.Text("modelId") != id {
		_, err = c.append(entryModel, api.ObjectOf("provider", provider, "modelId", id))
	}
	return err
}

func (c *conversation) setThinking(level string) (err error) {
	c.locked(func() {
		if c.thinking != level {
			c.thinking = level
			_, err = c.append(entryThinking, api.ObjectOf("thinkingLevel", level))
		}
	})
	return err
}
