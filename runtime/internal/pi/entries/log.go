// Package entries is a session's tree of saved entries, as sessionManager reads it.
package entries

import (
	"crypto/rand"
	"encoding/hex"
	"slices"
	"time"

	"github.com/pikit-dev/pikit/api"
)

// Log is not safe for concurrent use. Its zero value is empty. Entries are
// never changed once they are in it.
type Log struct {
	// LeafID is the entry that the next one follows, or "".
	LeafID string

	all    []*api.Object
	byID   map[string]*api.Object
	labels map[string]*api.Object // the label entry in force, by its target
}

// Add appends entries and makes the last one the leaf. An id that is known
// already is skipped, so a host may echo what the runtime sent it.
func (l *Log) Add(entries ...*api.Object) {
	if l.byID == nil {
		l.byID, l.labels = map[string]*api.Object{}, map[string]*api.Object{}
	}
	for _, entry := range entries {
		if id := entry.Text("id"); l.byID[id] == nil && id != "" {
			l.all, l.byID[id], l.LeafID = append(l.all, entry), entry, id
			if entry.Text("type") == "label" {
				l.labels[entry.Text("targetId")] = entry
			}
		}
	}
}

// Append makes an entry of that type from fields, and adds it after the leaf.
func (l *Log) Append(kind string, fields *api.Object) *api.Object {
	var id [4]byte
	_, _ = rand.Read(id[:]) // never fails
	if l.byID[hex.EncodeToString(id[:])] != nil {
		return l.Append(kind, fields)
	}
	parent := api.Null
	if l.LeafID != "" {
		parent = l.LeafID
	}
	entry := fields.Clone().Set("type", kind).Set("id", hex.EncodeToString(id[:])).Set("parentId", parent).
		Set("timestamp", time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
	l.Add(entry)
	return entry
}

// All returns the entries, oldest first.
func (l *Log) All() []*api.Object { return slices.Clone(l.all) }

// Get returns the entry with that id, or nil.
func (l *Log) Get(id string) *api.Object { return l.byID[id] }

// Label returns the label of an entry, or "".
func (l *Log) Label(id string) string { return l.labels[id].Text("label") }

// Branch returns the entries from the root to id.
func (l *Log) Branch(id string) []*api.Object {
	var path []*api.Object
	// The length bounds the walk when a host's parent ids form a circle.
	for entry := l.byID[id]; entry != nil && len(path) < len(l.all); entry = l.byID[entry.Text("parentId")] {
		path = append(path, entry)
	}
	slices.Reverse(path)
	return path
}

// InContext is [InContext] of the branch that ends at the leaf.
func (l *Log) InContext() []*api.Object { return InContext(l.Branch(l.LeafID)) }

// Nodes returns a node for each entry, oldest first, with no children yet.
func (l *Log) Nodes() []*api.Object {
	nodes := make([]*api.Object, len(l.all))
	for i, entry := range l.all {
		nodes[i] = api.ObjectOf("entry", entry, "children", []api.Value{})
		if label := l.labels[entry.Text("id")]; label.Text("label") != "" {
			nodes[i].Set("label", label.Get("label")).Set("labelTimestamp", label.Get("timestamp"))
		}
	}
	return nodes
}
