package pikobot

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pikobot"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/artifact"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/shape"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/store"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/units"
)

const listLimit = 100

// operations returns the owner's operations that belong to no module.
func (in *Instance) operations() []*route {
	id, idle := shape.Text(maxID), in.whenIdle
	return []*route{
		op("help", in.help),
		op("status", in.showStatus),
		op("tools.list", in.listTools),
		op("chat.send", in.chat, "text", shape.Is("string"), "conversationId?", id, "mode?", shape.OneOf(Foreground, Ephemeral)),
		op("agenda.list", in.inRun(listAgenda), "from", instantShape(), "to", instantShape(), "timezone", id),
		op("channels.deliver", in.deliver, "recipient", id, "text", shape.Text(maxMessage), "id?", id),
		op("secrets.set", idle(in.setSharedSecret), "name", api.ObjectOf("enum", sharedSecrets), "value", shape.Text(maxSecret)),

		op("conversations.list", func(context.Context, *api.Object) (any, error) { return in.store.Conversations() }),
		op("conversations.create", in.addConversation, "id?", id, "title?", id),
		op("conversations.history", in.showHistory, "id", id),
		op("sources.list", in.listSources, "offset?", offsetShape()),
		op("sources.add", in.addSource, "text", shape.Text(maxValue)),
		op("sources.forget", idle(in.forget), "id", id),

		op("extensions.list", in.listModules),
		op("extensions.invoke", in.invokeTool, "id", id, "input?", shape.Any(), "requestId?", id),
		op("extensions.enable", idle(in.enable), "id", id),
		op("extensions.disable", idle(in.disable), "id", id),
		op("extensions.reload", idle(in.reload)),
		op("extensions.setup", in.onSetup((*setup).describe), "id", id),
		op("extensions.configure", idle(in.onSetup((*setup).configure)), "id", id, "settings", shape.Any()),
		op("extensions.secret", idle(in.onSetup((*setup).saveSecret)), "id", id, "name", id, "value", shape.Text(maxSecret)),
		op("extensions.validate", in.validate, "module", shape.Any()),
		op("extensions.review", in.review, "id", id),
		op("extensions.approve", idle(in.approve), "id", id, "hash", id, "decision", shape.Is("boolean")),
		op("extensions.rollback", idle(in.rollBack), "id", id),
		op("extensions.builds", func(context.Context, *api.Object) (any, error) { return in.store.Builds(listLimit) }),
	}
}

func (in *Instance) showStatus(context.Context, *api.Object) (any, error) {
	identity, err := in.store.Identity()
	in.inbox.mu.Lock()
	queued := len(in.inbox.waiting)
	in.inbox.mu.Unlock()
	return api.ObjectOf("instanceId", in.id, "inputEpoch", identity.InputEpoch, "activeRuns", in.runCount(), "queuedRuns", queued,
		"footer", in.footer(func(*module) bool { return true }), "diagnostics", in.Diagnostics()), err
}

func (in *Instance) listTools(context.Context, *api.Object) (any, error) {
	var listed []api.Value
	for _, t := range in.activeTools() {
		listed = append(listed, api.ObjectOf("name", t.name, "label", t.label, "description", t.description, "group", t.group(),
			"parameters", in.vault.Value(t.parameters.Document())))
	}
	return listed, nil
}

func listAgenda(r *Run, args *api.Object) (any, error) {
	return r.agenda(r.ctx, decoded[contract.AgendaRange](args))
}

// invokeTool makes a repeated requestId the same call of the same run, which the journal answers.
func (in *Instance) invokeTool(ctx context.Context, args *api.Object) (any, error) {
	var options RunOptions
	if requestID := args.Text("requestId"); requestID != "" {
		options.ID = artifact.Hash(requestID)
	}
	return in.invoke(ctx, options, args.Text("id"), args.Get("input"))
}

func (in *Instance) setSharedSecret(_ context.Context, args *api.Object) (any, error) {
	return saved(), in.vault.SetSecret(args.Text("name"), args.Text("value"))
}

func (in *Instance) addConversation(_ context.Context, args *api.Object) (any, error) {
	c := store.Conversation{ID: cmp.Or(args.Text("id"), rand.Text()), Title: args.Text("title")}
	return c, in.store.AddConversation(c)
}

func (in *Instance) listSources(_ context.Context, args *api.Object) (any, error) {
	sources, err := in.store.Sources(decoded[int](args.Get("offset")), listLimit)
	for i, source := range sources {
		sources[i].Text = units.Head(in.vault.Text(source.Text), argumentsPreview)
	}
	return sources, err
}

func (in *Instance) addSource(_ context.Context, args *api.Object) (any, error) {
	id, err := in.store.AddSource("note", in.vault.Text(args.Text("text")), nil)
	return api.ObjectOf("id", id), err
}

// forget erases a source and what was made from it, and unloads the generated modules among that.
func (in *Instance) forget(ctx context.Context, args *api.Object) (result any, err error) {
	err = in.change(ctx, func() error {
		in.inbox.mu.Lock()
		erasure, err := in.store.Erase(args.Text("id"))
		if erasure != nil {
			err = cmp.Or(err, in.inbox.refill(in.store))
		}
		in.inbox.mu.Unlock()
		if result = erasure; erasure == nil {
			return err
		}
		erased := func(m *module) bool { return m.kind == kindGenerated && slices.Contains(erasure.Modules, m.id) }
		in.unload(stateDisabled, slices.DeleteFunc(slices.Clone(in.modules), func(m *module) bool { return !erased(m) })...)
		in.mu.Lock()
		defer in.mu.Unlock()
		in.modules = slices.DeleteFunc(in.modules, erased)
		return err
	})
	return result, err
}

func (m *module) describe() *api.Object {
	tools := m.toolNames()
	m.in.mu.Lock()
	defer m.in.mu.Unlock()
	return api.ObjectOf("id", m.id, "kind", m.kind, "state", m.state, "tools", tools, "error", optional(m.failure),
		"path", optional(m.path), "hash", optional(m.install.Active))
}

func (in *Instance) listModules(context.Context, *api.Object) (any, error) {
	in.mu.Lock()
	modules := slices.Clone(in.modules)
	in.mu.Unlock()
	var listed []api.Value
	for _, m := range modules {
		listed = append(listed, m.describe())
	}
	return listed, nil
}

func errNoModule(id string) error {
	return missing("there is no module %q; extensions.list shows them", id)
}

// setEnabled saves the owner's choice. A generated module counts as enabled only once it has initialized.
func (in *Instance) setEnabled(o origin, enabled bool) error {
	if o.kind != kindGenerated {
		return in.store.SetDisabled(o.id, !enabled)
	} else if enabled {
		return in.store.SetInstallState(o.id, store.Activating, "")
	}
	return in.store.SetInstallState(o.id, store.Disabled, "")
}

func (in *Instance) enable(ctx context.Context, args *api.Object) (result any, err error) {
	id := args.Text("id")
	err = in.change(ctx, func() error {
		if m := in.module(id); m != nil && m.is(stateActive) {
			result = m.describe()
			return nil
		}
		o, err := in.origin(id)
		if o == nil {
			return cmp.Or(err, errNoModule(id))
		} else if err := in.setEnabled(*o, true); err != nil {
			return err
		}
		m, err := in.bringUp(*o)
		if result = m.describe(); err != nil {
			return fmt.Errorf("%s could not be loaded: %w", id, err)
		}
		return nil
	})
	return result, err
}

func (in *Instance) disable(ctx context.Context, args *api.Object) (result any, err error) {
	err = in.change(ctx, func() error {
		m := in.module(args.Text("id"))
		if m == nil {
			return errNoModule(args.Text("id"))
		} else if err := in.setEnabled(m.origin, false); err != nil {
			return err
		}
		in.unload(stateDisabled, m)
		in.mu.Lock()
		m.state, m.failure = stateDisabled, "" // also if it had failed
		in.mu.Unlock()
		result = m.describe()
		return nil
	})
	return result, err
}

// reload finds and loads all modules again, in a new engine.
func (in *Instance) reload(ctx context.Context, args *api.Object) (any, error) {
	err := in.change(ctx, func() error {
		clear(in.faults)
		return in.loadAll(in.ctx, false)
	})
	if err != nil {
		return nil, err
	}
	return in.listModules(ctx, args)
}
