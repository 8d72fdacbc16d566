package pi

import (
	"cmp"
	"context"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/internal/pi/entries"
)

// This file is ctx.sessionManager, and the members that add entries. An entry
// can be read back at once; the host saves it in its own time.

func (m piMembers) AppendEntry(customType string, data api.Value) error {
	return m.appendEntry("appendEntry", "custom", api.NewObject(2).Set("customType", customType).Set("data", data))
}

func (m piMembers) AppendUsage(record *api.Object) error {
	return m.appendEntry("appendUsage", "usage", record)
}

func (m piMembers) SetLabel(entryID string, label *string) error {
	if target, _ := m.SessionManager().GetEntry(entryID); target == nil {
		return api.Errorf(api.NotFound, "the session has no entry %q", entryID)
	}
	fields := api.ObjectOf("targetId", entryID)
	if label != nil {
		fields.Set("label", *label)
	}
	return m.appendEntry("setLabel", "label", fields)
}

func (m piMembers) appendEntry(member, kind string, fields *api.Object) error {
	s := m.session
	entry, _ := read(s, func(st *state) *api.Object { return st.log.Append(kind, fields) })
	return m.tell(member, func(ctx context.Context) error {
		return ifOffered(s.host.AppendEntry(ctx, wire.AppendEntryParams{SessionID: s.id, Entry: entry}))
	})
}

func (m entryMembers) GetSessionID() (string, error)    { return m.session.id, nil }
func (m entryMembers) GetCwd() (string, error)          { return m.session.cwd, nil }
func (m entryMembers) GetSessionName() (*string, error) { return m.API().GetSessionName() }

func (m entryMembers) GetSessionDir() (string, error) {
	return read(m.session, func(st *state) string { return st.SessionDir })
}

func (m entryMembers) GetSessionFile() (*string, error) {
	return read(m.session, func(st *state) *string { return optional(st.SessionFile) })
}

func (m entryMembers) GetHeader() (*api.Object, error) {
	return read(m.session, func(st *state) *api.Object {
		return cmp.Or(st.Header, api.ObjectOf("type", "session", "id", m.session.id, "cwd", m.session.cwd))
	})
}

func (m entryMembers) GetEntries() ([]*api.Object, error) {
	return read(m.session, func(st *state) []*api.Object { return st.log.All() })
}

func (m entryMembers) GetEntry(id string) (*api.Object, error) {
	return read(m.session, func(st *state) *api.Object { return st.log.Get(id) })
}

func (m entryMembers) GetLeafID() (*string, error) {
	return read(m.session, func(st *state) *string { return optional(st.log.Leaf()) })
}

func (m entryMembers) GetLeafEntry() (*api.Object, error) {
	return read(m.session, func(st *state) *api.Object { return st.log.Get(st.log.Leaf()) })
}

func (m entryMembers) GetBranch(fromID string) ([]*api.Object, error) {
	return read(m.session, func(st *state) []*api.Object { return st.log.Branch(cmp.Or(fromID, st.log.Leaf())) })
}

func (m entryMembers) GetLabel(id string) (*string, error) {
	return read(m.session, func(st *state) *string { return optional(st.log.Label(id)) })
}

func (m entryMembers) BuildContextEntries() ([]*api.Object, error) {
	return read(m.session, func(st *state) []*api.Object { return st.log.InContext() })
}

func (m entryMembers) BuildSessionProjection() (*api.Object, error) {
	branch, err := m.GetBranch("")
	return entries.Projection(branch), err
}

func (m entryMembers) BuildSessionContext() (*api.Object, error) {
	projection, err := m.BuildSessionProjection()
	projection.Delete("entries")
	return projection, err
}

func (m entryMembers) GetTree() (api.Value, error) {
	nodes, _ := read(m.session, func(st *state) []*api.Object { return st.log.Nodes() })
	return m.generation.callSupport("nest", nodes)
}
