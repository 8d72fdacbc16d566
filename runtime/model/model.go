// Package model asks a language model for its next message. It knows no
// dialect. A [Script] answers from a file, and an [Endpoint] from a server that
// speaks OpenAI's chat completions. There is no default server.
package model

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/pikit-dev/pikit/api"
)

// Client is a model. Implementations are safe for concurrent use.
type Client interface {
	// Complete returns the assistant's next message. Beside an error, the reply
	// holds the text that had arrived by then, and no tool calls.
	Complete(ctx context.Context, request Request) (Reply, error)
}

// Role says who a message is from.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	// ToolResult answers one of the assistant's tool calls.
	ToolResult Role = "tool"
)

// Message is one step of a conversation.
type Message struct {
	Role   Role
	Text   string
	Images []Image
	// Parts, if set, are what a server gets of a user's message, in the place of Text and Images.
	Parts []Part
	// Thinking is the assistant's. It is sent back if it has the Signature with which it came.
	Thinking, Signature string
	// ToolCalls are set only for the assistant.
	ToolCalls []ToolCall
	// ToolCallID names the call that a [ToolResult] answers.
	ToolCallID string
}

// Part is a text, or with Image set a picture.
type Part struct {
	Text  string
	Image *Image
}

// Image is a picture, in base64.
type Image struct{ MIMEType, Data string }

// Tool is a function that the model may call. Parameters is a JSON Schema.
type Tool struct {
	Name, Description string
	Parameters        api.Value
}

// ToolCall is the model's request to run a tool.
type ToolCall struct {
	ID, Name string
	// Arguments is never nil in a reply.
	Arguments *api.Object
	// Malformed holds the arguments as the model wrote them, if that was not a
	// JSON object. Such a call should be answered with an error, and not run.
	Malformed string
}

// Request is what a model is asked. Only Messages is needed. Its functions are
// called on the goroutine that called Complete.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
	// MaxTokens bounds the reply. Zero leaves that to the model.
	MaxTokens int
	// Effort is how hard to think, such as "low". Empty leaves that to the model.
	Effort string
	// Headers are set over the client's own. An empty value removes a header.
	Headers map[string]string

	// Fields are added to the body, such as a temperature.
	Fields *api.Object

	// EditPayload gets the body of the request, and returns the one to send.
	EditPayload func(payload *api.Object) (api.Value, error)
	// OnResponse is called before the body is read. Header names are in lower case.
	OnResponse func(status int, headers map[string]string)
	// OnChunk gets each event of the stream, as the server wrote it.
	OnChunk func(chunk []byte)
	// OnDelta gets the reply as it arrives.
	OnDelta func(Delta)
}

// Delta is more of a reply. It has Text, or Thinking with its Signature, or Call.
type Delta struct {
	Text, Thinking, Signature string
	Call                      *CallDelta
}

// CallDelta is more of the tool call that has the place Index among those of the reply.
type CallDelta struct {
	Index int
	// ID and Name are as far as they are known, and Arguments is the next piece of their JSON.
	ID, Name, Arguments string
}

// StopReason says why a reply ended.
type StopReason string

// The stop reasons.
const (
	Finished  StopReason = "stop"
	ToolUse   StopReason = "toolUse"
	MaxTokens StopReason = "length"
)

// ErrMaxTokens says that a reply ended at the model's limit of tokens.
var ErrMaxTokens = errors.New("the reply was cut off at the model's limit of tokens")

// Err is nil for a reply that the model finished. The tool calls of any other must not run.
func (r StopReason) Err() error {
	switch r {
	case Finished, ToolUse, "":
		return nil
	case MaxTokens:
		return ErrMaxTokens
	}
	return fmt.Errorf("the model ended its reply with the reason %.100q", r)
}

// Reply is the assistant's message.
type Reply struct {
	Text, Thinking string
	ToolCalls      []ToolCall
	StopReason     StopReason
	Usage          Usage
	// ID, Model and RawStopReason are as the server gave them, if it did.
	ID, Model, RawStopReason string
}

// Message returns the reply as a step of the conversation.
func (r Reply) Message() Message {
	return Message{Role: Assistant, Text: r.Text, ToolCalls: r.ToolCalls}
}

// Usage counts tokens. It is zero if the model did not say. Input leaves out
// those that were read from a cache or written to one, and Output includes Reasoning.
type Usage struct{ Input, CacheRead, Output, CacheWrite, Reasoning int }

// StatusError is a server's refusal of a request.
type StatusError struct {
	Status int
	// Message is the server's explanation, and RetryAfter its Retry-After header.
	Message, RetryAfter string
}

func (e *StatusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the model answered %d %s", e.Status, http.StatusText(e.Status)))
	if e.Message != "" {
		text += ": " + e.Message
	}
	if e.RetryAfter != "" {
		text += " (Retry-After: " + e.RetryAfter + ")"
	}
	return text
}

func (r Request) delta(d Delta) {
	if r.OnDelta != nil && d != (Delta{}) {
		r.OnDelta(d)
	}
}

func (r Request) responded(status int, header http.Header) {
	if r.OnResponse == nil {
		return
	}
	headers := make(map[string]string, len(header))
	for name, values := range header {
		headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	r.OnResponse(status, headers)
}
