package session

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/journal"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/message"
)

// This file is how a command moves to another conversation.

// transition runs move while the agent is idle, unless a handler of event cancels it.
func (c *conversation) transition(
	ctx context.Context, event string, payload *api.Object, move func(verdict *api.Object) (*conversation, error),
) (wire.Transition, error) {
	var busy, free bool
	c.locked(func() { busy = c.busy })
	if !busy {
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
	next, err := move(verdict)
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
	} else if err = next.load(ctx); err == nil {
		err = next.start(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, next.close(context.WithoutCancel(ctx), "quit"))
	}
	c.locked(func() { c.current, c.left, c.leftFor = next, append(c.left, c), reason })
	return next, nil
}

// moveToNew is moveTo for a session that begins with entries.
func (c *conversation) moveToNew(
	ctx context.Context, parent string, entries []*api.Object, reason string,
) (*conversation, error) {
	next := journal.New(c.options.Dir, c.options.Cwd, parent)
	next.Add(entries...)
	if len(entries) > 0 || reason == "fork" {
		next.Extensions = extensionIDs(c.runner.Catalog().Reports)
		if err := next.Save(entries...); err != nil {
			return nil, errors.Join(err, next.Close())
		}
	}
	return c.moveTo(ctx, next, reason)
}

func (s *Agent) closeLeft(ctx context.Context) (err error) {
	var left []*conversation
	s.locked(func() { left, s.left = s.left, nil })
	for _, c := range left {
		err = errors.Join(err, c.close(ctx, c.leftFor))
	}
	return err
}

func (c *conversation) createSession(ctx context.Context, p wire.CreateSessionParams) (wire.Transition, error) {
	return c.transition(ctx, contract.EventSessionBeforeSwitch, api.ObjectOf("reason", "new"),
		func(*api.Object) (*conversation, error) {
			return c.moveToNew(ctx, p.ParentSession, p.Entries, "new")
		})
}

func (c *conversation) switchSession(ctx context.Context, p wire.SwitchSessionParams) (wire.Transition, error) {
	return c.transition(ctx, contract.EventSessionBeforeSwitch,
		api.ObjectOf("reason", "resume", "targetSessionFile", p.SessionPath), func(*api.Object) (*conversation, error) {
			path := c.absolute(p.SessionPath)
			if back := c.returnTo(ctx, path); back != nil {
				return back, nil
			}
			saved, err := journal.Resume(path)
			if err != nil {
				return nil, err
			}
			return c.moveTo(ctx, saved, "resume")
		})
}

// returnTo goes back to the conversation that is saved at path, if that is still open, and otherwise returns nil.
func (c *conversation) returnTo(ctx context.Context, path string) (back *conversation) {
	c.locked(func() {
		open := append(slices.Clone(c.left), c)
		if i := slices.IndexFunc(open, func(other *conversation) bool { return other.journal.IsAt(path) }); i >= 0 {
			back = open[i]
			c.current, c.left, c.leftFor = back, slices.Delete(open, i, i+1), "resume"
		}
	})
	if back != nil {
		back.notify(ctx, contract.EventSessionStart, api.ObjectOf("reason", "resume"))
	}
	return back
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
		return "", "", errNoEntry(id)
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
	return c.transition(ctx, contract.EventSessionBeforeFork, api.ObjectOf(
		"entryId", cmp.Or(p.ThroughMessageID, leafID), "position", position), func(*api.Object) (*conversation, error) {
		var branch []*api.Object
		c.locked(func() { branch = c.journal.Branch(leafID) })
		return c.moveToNew(ctx, c.journal.Path, branch, "fork")
	})
}

func errNoEntry(id string) error { return api.Errorf(api.NotFound, "the session has no entry %q", id) }
