package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
)

// payload builds the body of a chat completion, and lets the caller edit it.
// It is an ordered object and not the client library's struct, since an editor
// may add fields that the library does not know.
func (r Request) payload(modelID string, compat Compat) (api.Value, error) {
	body := api.ObjectOf("model", modelID).Set("messages", r.chatMessages(compat)).Set("stream", true)
	if !compat.NoUsage {
		body.Set("stream_options", api.ObjectOf("include_usage", true))
	}
	if compat.Stores {
		body.Set("store", false)
	}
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
		body.Set(cmp.Or(compat.MaxTokensField, "max_completion_tokens"), float64(r.MaxTokens))
	}
	if r.Effort != "" && !compat.NoEffort {
		body.Set("reasoning_effort", r.Effort)
	}
	for name, value := range r.Fields.All() {
		body.Set(name, value)
	}
	if r.EditPayload == nil {
		return body, nil
	}
	return r.EditPayload(body)
}

func (r Request) chatMessages(compat Compat) []api.Value {
	messages := make([]api.Value, 0, len(r.Messages)+1)
	if r.System != "" && compat.DeveloperRole {
		messages = append(messages, api.ObjectOf("role", "developer", "content", r.System))
	} else if r.System != "" {
		messages = append(messages, api.ObjectOf("role", "system", "content", r.System))
	}
	var toolImages []Image
	for i, m := range r.Messages {
		switch m.Role {
		case Assistant:
			messages = append(messages, assistantMessage(m))
		case ToolResult:
			messages = append(messages,
				api.ObjectOf("role", "tool", "tool_call_id", m.ToolCallID, "content", resultText(m)))
			// Only a user's message can hold images, and none may stand between the results of one batch.
			toolImages = append(toolImages, m.Images...)
			if last := i+1 == len(r.Messages) || r.Messages[i+1].Role != ToolResult; last && len(toolImages) > 0 {
				messages = append(messages,
					userMessage(Message{Text: "The tools returned these images.", Images: toolImages}))
				toolImages = nil
			}
		default:
			messages = append(messages, userMessage(m))
		}
	}
	return messages
}

func resultText(m Message) string {
	if strings.TrimSpace(m.Text) == "" {
		return "(no text)"
	}
	return m.Text
}

func userMessage(m Message) *api.Object {
	if m.Parts == nil && len(m.Images) == 0 {
		return api.ObjectOf("role", "user", "content", m.Text)
	}
	if m.Parts == nil {
		m.Parts = []Part{{Text: m.Text}}
		for _, image := range m.Images {
			m.Parts = append(m.Parts, Part{Image: &image})
		}
	}
	parts := make([]api.Value, len(m.Parts))
	for i, part := range m.Parts {
		if image := part.Image; image != nil {
			address := api.ObjectOf("url", "data:"+image.MIMEType+";base64,"+image.Data)
			parts[i] = api.ObjectOf("type", "image_url", "image_url", address)
		} else {
			parts[i] = api.ObjectOf("type", "text", "text", part.Text)
		}
	}
	return api.ObjectOf("role", "user").Set("content", parts)
}

// reasoningFields are the names under which servers send a model's thinking. Its signature is the one that was used.
var reasoningFields = []string{"reasoning_content", "reasoning", "reasoning_text"}

func assistantMessage(m Message) *api.Object {
	message := api.ObjectOf("role", "assistant", "content", m.Text)
	if m.Thinking != "" && slices.Contains(reasoningFields, m.Signature) {
		message.Set(m.Signature, m.Thinking)
	}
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
