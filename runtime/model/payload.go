package model

import (
	"cmp"

	"github.com/pikit-dev/pikit/api"
)

// payload builds the body of a chat completion, and lets the caller edit it.
// It is an ordered object and not the client library's struct, since an editor
// may add fields that the library does not know.
func (r Request) payload(modelID string) (api.Value, error) {
	body := api.ObjectOf("model", modelID, "messages", r.chatMessages(), "stream", true,
		"stream_options", api.ObjectOf("include_usage", true))
	if len(r.Tools) > 0 {
		tools := make([]api.Value, len(r.Tools))
		for i, tool := range r.Tools {
			parameters := tool.Parameters
			if !api.Truthy(parameters) {
				parameters = api.ObjectOf("type", "object", "properties", &api.Object{})
			}
			tools[i] = api.ObjectOf("type", "function", "function", api.ObjectOf("name", tool.Name,
				"description", tool.Description).Set("parameters", parameters))
		}
		body.Set("tools", tools)
	}
	if r.MaxTokens > 0 {
		body.Set("max_completion_tokens", float64(r.MaxTokens))
	}
	if r.Effort != "" {
		body.Set("reasoning_effort", r.Effort)
	}
	if r.EditPayload == nil {
		return body, nil
	}
	return r.EditPayload(body)
}

func (r Request) chatMessages() []api.Value {
	var messages []api.Value
	if r.System != "" {
		messages = append(messages, api.ObjectOf("role", "system", "content", r.System))
	}
	var toolImages []Image
	for i, m := range r.Messages {
		switch m.Role {
		case Assistant:
			messages = append(messages, assistantMessage(m))
		case ToolResult:
			messages = append(messages,
				api.ObjectOf("role", "tool", "tool_call_id", m.ToolCallID, "content", cmp.Or(m.Text, "(no text)")))
			// Only a user's message can hold images, and none may stand between the results of one batch.
			toolImages = append(toolImages, m.Images...)
			if last := i+1 == len(r.Messages) || r.Messages[i+1].Role != ToolResult; last && len(toolImages) > 0 {
				messages = append(messages, userMessage("The tools returned these images.", toolImages))
				toolImages = nil
			}
		default:
			messages = append(messages, userMessage(m.Text, m.Images))
		}
	}
	return messages
}

func userMessage(text string, images []Image) *api.Object {
	if len(images) == 0 {
		return api.ObjectOf("role", "user", "content", text)
	}
	parts := []api.Value{api.ObjectOf("type", "text", "text", text)}
	for _, image := range images {
		parts = append(parts, api.ObjectOf("type", "image_url",
			"image_url", api.ObjectOf("url", "data:"+image.MIMEType+";base64,"+image.Data)))
	}
	return api.ObjectOf("role", "user", "content", parts)
}

func assistantMessage(m Message) *api.Object {
	message := api.ObjectOf("role", "assistant", "content", m.Text)
	if len(m.ToolCalls) == 0 {
		return message
	} else if m.Text == "" {
		message.Set("content", api.Null)
	}
	calls := make([]api.Value, len(m.ToolCalls))
	for i, call := range m.ToolCalls {
		function := api.ObjectOf("name", call.Name, "arguments", call.Arguments.Clone().String())
		calls[i] = api.ObjectOf("id", call.ID, "type", "function", "function", function)
	}
	return message.Set("tool_calls", calls)
}
