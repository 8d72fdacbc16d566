// Package message builds pi's messages, and translates them for a model.
package message

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/pi/entries"
	"github.com/pikit-dev/pikit/runtime/model"
)

// The roles of pi's messages.
const (
	RoleUser       = "user"
	RoleAssistant  = "assistant"
	RoleToolResult = "toolResult"
	RoleCustom     = "custom"
	RoleSystem     = "system"
)

// The reasons for which an assistant's message is not whole.
const (
	StopError   = "error"
	StopAborted = "aborted"
)

// MalformedField holds, in a tool call, arguments that were not a JSON object.
const MalformedField = "malformedArguments"

// Now is a message's timestamp.
func Now() float64 { return float64(time.Now().UnixMilli()) }

// TextBlocks returns content that is one text.
func TextBlocks(text string) []api.Value {
	return []api.Value{api.ObjectOf("type", "text", "text", text)}
}

// User makes a user's message.
func User(text string, images ...*api.Object) *api.Object {
	content := TextBlocks(text)
	for _, image := range images {
		content = append(content, image)
	}
	return api.ObjectOf("role", RoleUser, "content", content, "timestamp", Now())
}

// Custom makes a message of what an extension sent.
func Custom(sent *api.Object) *api.Object {
	return sent.Clone().Set("role", RoleCustom).Set("timestamp", Now())
}

// Assistant makes a message of a reply by the model that facts describes.
func Assistant(facts *api.Object, reply model.Reply) *api.Object {
	content := []api.Value{}
	if reply.Thinking != "" {
		content = append(content, api.ObjectOf("type", "thinking", "thinking", reply.Thinking))
	}
	if reply.Text != "" {
		content = append(content, TextBlocks(reply.Text)...)
	}
	for _, call := range reply.ToolCalls {
		block := api.ObjectOf("type", "toolCall", "id", call.ID, "name", call.Name, "arguments", call.Arguments.Clone())
		if call.Malformed != "" {
			block.Set(MalformedField, call.Malformed)
		}
		content = append(content, block)
	}
	u := reply.Usage
	usage := api.ObjectOf("input", u.Input, "output", u.Output, "cacheRead", u.CacheRead, "cacheWrite", 0,
		"totalTokens", u.Input+u.Output+u.CacheRead,
		"cost", api.ObjectOf("input", 0, "output", 0, "cacheRead", 0, "cacheWrite", 0, "total", 0))
	return api.ObjectOf("role", RoleAssistant, "content", content, "api", facts.Text("api"),
		"provider", facts.Text("provider"),
		"model", facts.Text("id"), "usage", usage, "stopReason", cmp.Or(reply.StopReason, model.Finished),
		"timestamp", Now())
}

// Failed reports whether an assistant's message ended in an error or a stop.
func Failed(m *api.Object) bool {
	return m.Text("stopReason") == StopError || m.Text("stopReason") == StopAborted
}

// Objects returns the objects in a list.
func Objects(list []api.Value) (objects []*api.Object) {
	for _, item := range list {
		if object, ok := item.(*api.Object); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

// Blocks returns a message's blocks of one type.
func Blocks(m *api.Object, kind string) []*api.Object {
	return slices.DeleteFunc(Objects(m.List("content")), func(block *api.Object) bool {
		return block.Text("type") != kind
	})
}

// Text joins a message's text, which may be its whole content or in blocks.
func Text(m *api.Object) string {
	var texts []string
	for _, block := range Blocks(m, "text") {
		texts = append(texts, block.Text("text"))
	}
	return cmp.Or(m.Text("content"), strings.Join(texts, "\n"))
}

// OfEntry returns the message that a saved entry stands for, or nil.
func OfEntry(entry *api.Object) *api.Object {
	messages := entries.Messages(entry)
	if len(messages) == 0 {
		return nil
	}
	return messages[len(messages)-1] // a compaction's summary follows its system message
}

// OfEntries returns the messages of entries, and beside each the id of its entry.
func OfEntries(visible []*api.Object) (messages []*api.Object, ids []string) {
	for _, p := range entries.Project(visible) {
		for _, m := range p.Messages {
			messages, ids = append(messages, m), append(ids, p.SourceEntry.Text("id"))
		}
	}
	return messages, ids
}

const (
	bytesPerToken  = 4
	tokensPerImage = 1200
)

// Tokens estimates the size of a message.
func Tokens(m *api.Object) int {
	size := len(m.Text("content")) + len(m.Text("summary"))
	for _, block := range Objects(m.List("content")) {
		size += len(block.Text("text"))
		if block.Text("type") == "toolCall" {
			size += len(block.Object("arguments").Clone().String())
		}
	}
	return 1 + size/bytesPerToken + tokensPerImage*len(Blocks(m, "image"))
}
