package session

import (
	"context"
	"errors"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/message"
)

// host is what extensions can ask of the session.
func (c *conversation) host() wire.Host {
	return wire.Host{
		UI: c.options.UI,
		PublishTools: func(_ context.Context, p wire.PublishToolsParams) error {
			c.locked(func() { c.activeTools = p.Active })
			return nil
		},
		ToolUpdate: func(_ context.Context, p wire.ToolUpdateParams) error {
			c.locked(func() {
				if update := c.progress[p.ToolCallID]; update != nil {
					update(p.PartialResult)
				}
			})
			return nil
		},
		ExecuteNestedTool: func(ctx context.Context, p wire.ExecuteNestedToolParams) (*api.Object, error) {
			return c.callTool(ctx,
				toolCall{id: p.ToolCallID, name: p.Name, input: p.Input, parent: p.ParentToolCallID}), nil
		},

		ConfigureModel: c.configureModel,
		Complete:       c.complete,

		QueuePush: func(_ context.Context, p wire.QueuePushParams) (wire.Queued, error) {
			id, err := c.enqueue(queued{message: message.User(p.Content, p.Images...), source: "extension"})
			return wire.Queued{ID: id}, err
		},
		QueuePrioritize: func(_ context.Context, p wire.QueuePrioritizeParams) error {
			c.locked(func() { c.queue.prioritize(p.ID) })
			return nil
		},
		SendMessage: c.sendMessage,
		AppendEntry: func(_ context.Context, p wire.AppendEntryParams) error { return c.adopt(p.Entry) },
		RenameSession: func(_ context.Context, p wire.RenameSessionParams) (err error) {
			c.locked(func() { _, err = c.append(entryName, api.ObjectOf("name", p.Title)) })
			c.tryPush()
			return err
		},
		Compact: func(ctx context.Context, p wire.CompactParams) (*api.Object, error) {
			return c.requestCompaction(ctx, p.CustomInstructions)
		},

		CreateSession: c.createSession,
		ForkSession:   c.forkSession,
		SwitchSession: c.switchSession,
		NavigateTree:  c.navigateTree,

		Stop: func(context.Context, wire.StopParams) error {
			c.stopRun()
			return nil
		},
		RequestReload: func(ctx context.Context, _ wire.RequestReloadParams) error { return c.reload(ctx, nil) },
		RequestShutdown: func(context.Context, wire.RequestShutdownParams) error {
			if c.options.OnShutdown != nil {
				c.options.OnShutdown()
			}
			return nil
		},
	}
}

func (c *conversation) configureModel(_ context.Context, p wire.ConfigureModelParams) (wire.Acceptance, error) {
	err := c.setThinking(p.ThinkingLevel)
	t, unknown := c.target(bindingOf(p.ProviderID, p.ModelID))
	if unknown == nil {
		err = errors.Join(err, c.bind(t))
	}
	return wire.Acceptance{OK: unknown == nil && err == nil}, err
}

// complete answers an extension's own request to one of the host's models. It fires no event.
func (c *conversation) complete(ctx context.Context, p wire.CompleteParams) (*api.Object, error) {
	t, err := c.target(p.Model)
	if err != nil {
		return nil, err
	}
	maxTokens, _ := p.Options.Get("maxTokens").(float64)
	return c.query(ctx, query{target: t, conversation: p.Context, maxTokens: int(maxTokens)})
}

func (c *conversation) sendMessage(_ context.Context, p wire.SendMessageParams) (err error) {
	m, triggers := message.Custom(p.Message), p.TriggerTurn != nil && *p.TriggerTurn
	var queues, now bool
	c.locked(func() {
		switch {
		case p.DeliverAs == "nextTurn":
			c.withNextPrompt = append(c.withNextPrompt, m)
		case triggers || c.busy && p.TriggerTurn == nil:
			queues = true
		case c.busy: // it must not come between a tool's call and its result
			c.afterTurn = append(c.afterTurn, m)
		default:
			now = true
		}
	})
	if queues {
		_, err = c.enqueue(queued{message: m, steers: p.DeliverAs != "followUp"})
	} else if now {
		_, err = c.save(m)
		c.tryPush()
		payload := api.ObjectOf("message", m)
		err = errors.Join(err, c.post(contract.EventMessageStart, payload), c.post(contract.EventMessageEnd, payload))
	}
	return err
}
