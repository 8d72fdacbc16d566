package entries

import (
	"slices"
	"time"

	"github.com/pikit-dev/pikit/api"
)

// This file is the projection: what a model sees of a branch of entries. The agent, ctx.sessionManager
// and the functions that extensions import from pi all get it from here.

// InContext returns what the model still sees of a branch: the last compaction, then the entries
// that it kept, less the system messages, and then those after it.
func InContext(branch []*api.Object) []*api.Object {
	for i, compaction := range slices.Backward(branch) {
		if compaction.Text("type") != "compaction" {
			continue
		}
		var kept []*api.Object
		firstKept := compaction.Text("firstKeptEntryId")
		first := slices.IndexFunc(branch[:i], func(e *api.Object) bool { return e.Text("id") == firstKept })
		if first >= 0 {
			kept = slices.DeleteFunc(slices.Clone(branch[first:i]), func(e *api.Object) bool {
				return roleOf(e) == "system"
			})
		}
		return slices.Concat(branch[i:i+1], kept, branch[i+1:])
	}
	return branch
}

func roleOf(entry *api.Object) string {
	if entry.Text("type") != "message" {
		return ""
	}
	return entry.Object("message").Text("role")
}

// Messages returns the messages that one entry stands for.
func Messages(entry *api.Object) []*api.Object {
	made := func(role string, fields ...string) *api.Object {
		m := api.ObjectOf("role", role)
		for _, field := range fields {
			m.Set(field, entry.Get(field))
		}
		saved, _ := time.Parse(time.RFC3339, entry.Text("timestamp"))
		return m.Set("timestamp", float64(saved.UnixMilli()))
	}
	switch kind := entry.Text("type"); {
	case kind == "message" && entry.Object("message") != nil:
		return []*api.Object{WithContent(entry.Object("message"))}
	case kind == "custom_message":
		return []*api.Object{WithContent(made("custom", "customType", "content", "display", "details"))}
	case kind == "branch_summary" && entry.Text("summary") != "":
		return []*api.Object{made("branchSummary", "summary", "fromId")}
	case kind == "compaction" && entry.Object("systemMessage") != nil:
		return []*api.Object{entry.Object("systemMessage"), made("compactionSummary", "summary", "tokensBefore")}
	case kind == "compaction":
		return []*api.Object{made("compactionSummary", "summary", "tokensBefore")}
	}
	return nil
}

// conversationRoles are those whose content a context_edit can replace.
var conversationRoles = []string{"user", "assistant", "toolResult", "custom"}

// WithContent gives empty content to a message that was saved without any.
func WithContent(m *api.Object) *api.Object {
	switch content, role := m.Get("content"), m.Text("role"); {
	case content != nil && content != api.Null:
	case role == "system":
		return m.Clone().Set("content", "")
	case slices.Contains(conversationRoles, role):
		return m.Clone().Set("content", []api.Value{})
	}
	return m
}

// Projected is an entry with its messages, as they are after the edits.
type Projected struct {
	SourceEntry *api.Object   `json:"sourceEntry"`
	Messages    []*api.Object `json:"messages"`
}

// Project applies the context_edit entries among those that [InContext] gave.
func Project(visible []*api.Object) []Projected {
	edits := map[string]api.Value{}
	for _, entry := range visible {
		if entry.Text("type") == "context_edit" {
			edits[entry.Text("targetId")] = entry.Get("replacement")
		}
	}
	projected := make([]Projected, len(visible))
	for i, entry := range visible {
		projected[i] = Projected{SourceEntry: entry, Messages: []*api.Object{}}
		edit := edits[entry.Text("id")]
		// The last compaction stands for the earlier ones.
		if edit == api.Null || i > 0 && entry.Text("type") == "compaction" {
			continue
		}
		for _, m := range Messages(entry) {
			if replacement, ok := edit.(*api.Object); ok && slices.Contains(conversationRoles, m.Text("role")) {
				m = edited(m, replacement.Get("content"))
			}
			projected[i].Messages = append(projected[i].Messages, m)
		}
	}
	return projected
}

func edited(m *api.Object, content api.Value) *api.Object {
	if text, isText := content.(string); isText && (m.Text("role") == "assistant" || m.Text("role") == "toolResult") {
		content = []api.Value{api.ObjectOf("type", "text", "text", text)}
	}
	return m.Clone().Set("content", content)
}

// Projection returns pi's SessionProjection of a branch: entries, messages, thinkingLevel and model.
func Projection(branch []*api.Object) *api.Object {
	projected, messages := Project(InContext(branch)), []*api.Object{}
	for _, p := range projected {
		messages = append(messages, p.Messages...)
	}
	thinkingLevel, model := api.Value("off"), api.Null
	for _, entry := range branch {
		switch m := entry.Object("message"); {
		case entry.Text("type") == "thinking_level_change":
			thinkingLevel = entry.Get("thinkingLevel")
		case entry.Text("type") == "model_change":
			model = api.ObjectOf("provider", entry.Get("provider"), "modelId", entry.Get("modelId"))
		case roleOf(entry) == "assistant":
			model = api.ObjectOf("provider", m.Get("provider"), "modelId", m.Get("model"))
		}
	}
	return api.ObjectOf("entries", projected, "messages", messages, "thinkingLevel", thinkingLevel, "model", model)
}
