package session

import (
	"cmp"
	"context"
	"errors"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/journal"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/message"
)

// This file is how a command moves to another conversation, or within this one.

// transition runs move while the agent is idle, unless a handler of event cancels it.
func (c *conversation) transition(ctx context.Context, event string, payload *api.Object, move func() (*conversation, error)) (wire.Transition, error) {
	var busy, free bool
	if c.locked(func() { busy = c.busy }); !busy {
		_ = c.Wait(ctx) // waitForIdle resolves before the handlers of agent_settled have run
	}
	c.locked(func() {
		free = c.run == nil && c.holds == 0 && c.current == c && !c.closed
		c.holds++
	})
	defer c.release()
	if !free {
		return wire.Transition{}, api.Errorf(api.Busy, "only the current session can move, and only while it is idle")
	}
	verdict, err := c.ask(ctx, event, payload)
	if err != nil || api.Truthy(verdict.Get("cancel")) {
		return wire.Transition{Cancelled: new(true)}, err
	}
	next, err := move()
	if err != nil {
		return wire.Transition{}, err
	}
	return wire.Transition{SessionID: next.runner.ID()}, nil
}

// moveTo makes saved the current conversation. This one stays open until its command has ended.
func (c *conversation) moveTo(ctx context.Context, saved *journal.Journal, reason string) (*conversation, error) {
	var binding *api.Object
	c.locked(func() { binding = c.binding })
	next, err := c.newConversation(saved, reason, binding)
	if err != nil {
		return nil, err
	} else if err := next.start(ctx); err != nil {
		return nil, errors.Join(err, next.close(context.WithoutCancel(ctx), "quit"))
	}
	c.locked(func() { c.current, c.left, c.leftFor = next, append(c.left, c), reason })
	return next, nil
}

func (s *Session) closeLeft(ctx context.Context) (err error) {
	var left []*conversation
	s.locked(func() { left, s.left = s.left, nil })
	for _, c := range left {
		err = errors.Join(err, c.close(ctx, c.leftFor))
	}
	return err
}

func (c *conversation) createSession(ctx context.Context, p wire.CreateSessionParams) (wire.Transition, error) {
	return c.transition(ctx, contract.EventSessionBeforeSwitch, api.ObjectOf("reason", "new"), func() (*conversation, error) {
		return c.moveTo(ctx, journal.New(c.options.Dir, c.options.Cwd, p.ParentSession), "new")
	})
}

func (c *conversation) switchSession(ctx context.Context, p wire.SwitchSessionParams) (wire.Transition, error) {
	return c.transition(ctx, contract.EventSessionBeforeSwitch, api.ObjectOf("reason", "resume", "targetSessionFile", p.SessionPath), func() (*conversation, error) {
		saved, err := journal.Resume(p.SessionPath)
		if err != nil {
			return nil, err
		}
		return c.moveTo(ctx, saved, "resume")
	})
}

// place returns the leaf that goes with an entry. A user's message is left out unless
// position is "at", so that it can be put differently. No id stands for the present leaf.
func (c *conversation) place(id, position string) (leafID, chosen string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch entry := c.journal.Get(id); {
	case id == "":
		return c.journal.LeafID, "at", nil
	case entry == nil:
		return "", "", api.Errorf(api.NotFound, "the session has no entry %q", id)
	case position == "before" || position == "" && entry.Object("message").Text("role") == message.RoleUser:
		return entry.Text("parentId"), "before", nil
	}
	return id, "at", nil
}

func (c *conversation) forkSession(ctx context.Context, p wire.ForkSessionParams) (wire.Transition, error) {
	leafID, position, err := c.place(p.ThroughMessageID, p.Position)
	if err != nil {
		return wire.Transition{}, err
	}
	return c.transition(ctx, contract.EventSessionBeforeFork, api.ObjectOf("entryId", cmp.Or(p.ThroughMessageID, leafID), "position", position), func() (*conversation, error) {
		fork := journal.New(c.options.Dir, c.options.Cwd, c.journal.Path)
		c.locked(func() { fork.Add(c.journal.Branch(leafID)...) })
		if err := fork.Save(fork.All()...); err != nil {
			return nil, errors.Join(err, fork.Close())
		}
		return c.moveTo(ctx, fork, "fork")
	})
}

func (c *conversation) navigateTree(ctx context.Context, p wire.NavigateTreeParams) (wire.Transition, error) {
	oldLeafID, _, _ := c.place("", "")
	leafID, _, err := c.place(p.TargetID, "")
	if err != nil {
		return wire.Transition{}, err
	}
	preparation := api.ObjectOf("targetId", p.TargetID, "oldLeafId", nullable(oldLeafID), "entriesToSummarize", []api.Value{}, "userWantsSummary", false)
	return c.transition(ctx, contract.EventSessionBeforeTree, api.ObjectOf("preparation", preparation), func() (*conversation, error) {
		c.locked(func() { c.journal.LeafID, c.diverged = leafID, true })
		c.push()
		c.notify(ctx, contract.EventSessionTree, api.ObjectOf("newLeafId", nullable(leafID), "oldLeafId", nullable(oldLeafID)))
		return c, nil
	})
}

func nullable(id string) api.Value {
	if id == "" {
		return api.Null
	}
	return id
}
