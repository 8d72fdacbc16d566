package session

import (
	"cmp"
	"context"
	"slices"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/message"
)

// navigateTree moves the leaf. A user's or an extension's message is left out, so that it can be put differently.
func (c *conversation) navigateTree(ctx context.Context, p wire.NavigateTreeParams) (wire.Transition, error) {
	var target *api.Object
	var from, to []*api.Object
	var oldLeafID string
	c.locked(func() {
		target, oldLeafID = c.journal.Get(p.TargetID), c.journal.LeafID
		from, to = c.journal.Branch(oldLeafID), c.journal.Branch(p.TargetID)
	})
	if target == nil {
		return wire.Transition{}, errNoEntry(p.TargetID)
	}
	leafID := p.TargetID
	if role := message.OfEntry(target).Text("role"); role == message.RoleUser || role == message.RoleCustom {
		leafID, to = target.Text("parentId"), to[:len(to)-1]
	} else if leafID == oldLeafID {
		return wire.Transition{SessionID: c.runner.ID()}, nil
	}
	abandoned, ancestorID := from, ""
	for len(abandoned) > 0 && slices.Contains(to, abandoned[0]) {
		abandoned, ancestorID = abandoned[1:], abandoned[0].Text("id")
	}
	summarizes := api.Truthy(p.Options.Get("summarize"))
	preparation := api.ObjectOf("targetId", p.TargetID, "oldLeafId", nullable(oldLeafID),
		"commonAncestorId", nullable(ancestorID), "entriesToSummarize", abandoned,
		"userWantsSummary", summarizes, "customInstructions", p.Options.Get("customInstructions"),
		"label", p.Options.Get("label"))
	return c.transition(ctx, contract.EventSessionBeforeTree, api.ObjectOf("preparation", preparation),
		func(verdict *api.Object) (_ *conversation, err error) {
			var summary *api.Object
			if summarizes {
				instructions := cmp.Or(verdict.Text("customInstructions"), p.Options.Text("customInstructions"))
				if summary, err = c.branchSummary(ctx, abandoned, verdict.Object("summary"), instructions); err != nil {
					return nil, err
				}
			}
			moved := api.ObjectOf("oldLeafId", nullable(oldLeafID))
			c.locked(func() {
				c.journal.LeafID, c.diverged = leafID, true
				labelled := target
				if summary != nil {
					labelled, err = c.append("branch_summary", summary.Set("fromId", oldLeafID))
					moved.Set("summaryEntry", labelled).Set("fromExtension", summary.Get("fromHook"))
				}
				if label := cmp.Or(verdict.Text("label"), p.Options.Text("label")); label != "" && err == nil {
					_, err = c.append("label", api.ObjectOf("targetId", labelled.Text("id"), "label", label))
				}
				moved.Set("newLeafId", nullable(c.journal.LeafID))
			})
			c.push()
			c.notify(ctx, contract.EventSessionTree, moved)
			return c, err
		})
}

// branchSummary returns the fields of the entry that stands for abandoned, or nil if there is nothing to say.
func (c *conversation) branchSummary(
	ctx context.Context, abandoned []*api.Object, offered *api.Object, instructions string,
) (*api.Object, error) {
	if summary := offered.Text("summary"); summary != "" {
		return api.ObjectOf("summary", summary, "details", offered.Get("details"), "fromHook", true), nil
	}
	messages, _ := message.OfEntries(abandoned)
	if len(messages) == 0 {
		return nil, nil
	}
	summary, err := c.summarize(ctx, messages, instructions)
	return api.ObjectOf("summary", summary, "fromHook", false), err
}

func nullable(id string) api.Value {
	if id == "" {
		return api.Null
	}
	return id
}
