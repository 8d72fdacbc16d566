package message

import (
	"cmp"
	"slices"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/model"
)

// ForModel leaves only the three roles that a model knows, and no failed
// answer. Each tool call is followed by exactly one result, which servers
// insist on and which a kill or an extension's edit can have broken.
func ForModel(messages []*api.Object) []*api.Object {
	var sent, unanswered, held []*api.Object
	settle := func() {
		for _, call := range unanswered {
			sent = append(sent, api.ObjectOf("role", RoleToolResult, "toolCallId", call.Text("id"),
				"toolName", call.Text("name"),
				"content", TextBlocks("The call was interrupted, and its outcome is unknown."), "isError", true,
				"timestamp", Now()))
		}
		sent, unanswered, held = append(sent, held...), nil, nil
	}
	for _, m := range messages {
		switch role := m.Text("role"); {
		case role == RoleAssistant && !Failed(m):
			settle()
			sent, unanswered = append(sent, m), Blocks(m, "toolCall")
		case role == RoleToolResult:
			if i := slices.IndexFunc(unanswered,
				func(call *api.Object) bool { return call.Text("id") == m.Text("toolCallId") }); i >= 0 {
				sent, unanswered = append(sent, m), slices.Delete(unanswered, i, i+1)
			}
		case role == RoleUser:
			held = append(held, m)
		case role == RoleCustom:
			held = append(held, api.ObjectOf("role", RoleUser, "content", m.Get("content"),
				"timestamp", m.Get("timestamp")))
		case m.Text("summary") != "":
			held = append(held,
				User("This summary stands for an earlier part of the conversation.\n\n"+m.Text("summary")))
		}
	}
	settle()
	return sent
}

// Request translates pi-ai's context: systemPrompt, messages and tools.
func Request(conversation *api.Object) model.Request {
	request := model.Request{System: conversation.Text("systemPrompt")}
	for _, m := range ForModel(Objects(conversation.List("messages"))) {
		translated := model.Message{Role: model.Role(m.Text("role")), Text: Text(m), ToolCallID: m.Text("toolCallId")}
		if m.Text("role") == RoleToolResult {
			translated.Role = model.ToolResult
		}
		for _, image := range Blocks(m, "image") {
			translated.Images = append(translated.Images,
				model.Image{MIMEType: image.Text("mimeType"), Data: image.Text("data")})
		}
		for _, call := range Blocks(m, "toolCall") {
			translated.ToolCalls = append(translated.ToolCalls, model.ToolCall{
				ID: call.Text("id"), Name: call.Text("name"),
				Arguments: cmp.Or(call.Object("arguments"), &api.Object{}),
			})
		}
		request.Messages = append(request.Messages, translated)
	}
	for _, tool := range Objects(conversation.List("tools")) {
		request.Tools = append(request.Tools, model.Tool{
			Name: tool.Text("name"), Description: tool.Text("description"), Parameters: tool.Get("parameters"),
		})
	}
	return request
}
