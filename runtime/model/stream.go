package model

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"github.com/pikit-dev/pikit/runtime/internal/values/loosejson"
)

// ErrCutShort says that a reply stopped arriving before the model had finished it.
var ErrCutShort = errors.New("the model's stream was cut off before the reply was complete")

const maxToolCalls = 1024

// chunk is the part of a stream's event that is read. Servers disagree on the types of the rest.
type chunk struct {
	ID      any             `json:"id"`
	Model   any             `json:"model"`
	Error   json.RawMessage `json:"error"`
	Usage   *chunkUsage     `json:"usage"`
	Choices []struct {
		Index        int                 `json:"index"`
		FinishReason openai.FinishReason `json:"finish_reason"`
		Delta        struct {
			openai.ChatCompletionStreamChoiceDelta
			Reasoning     string `json:"reasoning"`
			ReasoningText string `json:"reasoning_text"`
		} `json:"delta"`
	} `json:"choices"`
}

type chunkUsage struct {
	Prompt        int `json:"prompt_tokens"`
	Completion    int `json:"completion_tokens"`
	PromptDetails struct {
		Read    int `json:"cached_tokens"`
		Written int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	CompletionDetails struct {
		Reasoning int `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
}

// assembly is a reply that is still arriving.
type assembly struct {
	text, thinking strings.Builder
	calls          []*partialCall
	usage          Usage
	finish         openai.FinishReason
	id, model      string
}

type partialCall struct {
	index     int
	id, name  string
	arguments strings.Builder
}

func (x *exchange) read(stream *openai.ChatCompletionStream) (Reply, error) {
	var a assembly
	for count := 0; ; count++ {
		line, err := stream.RecvRaw()
		if failure, ok := errors.AsType[*openai.APIError](err); ok {
			return a.partial(), fmt.Errorf("the model failed during its reply: %s", x.quote(failure.Message))
		}
		switch kind := x.header.Get("Content-Type"); {
		case err == nil && line == nil: // how the library ends on an error whose shape it does not know
			return a.partial(), errors.New("the model failed during its reply")
		case err == nil:
		case a.finish != "":
			return a.whole()
		case count == 0 && !strings.Contains(kind, "event-stream"):
			return Reply{}, fmt.Errorf(
				"%s answered with %q and not an event stream; is it a chat completions endpoint?", x.address.Host, kind)
		case errors.Is(err, io.EOF):
			return a.partial(), ErrCutShort
		default:
			return a.partial(), fmt.Errorf("%w: %w", ErrCutShort, err)
		}
		var c chunk
		if err := json.Unmarshal(line, &c); err != nil {
			return a.partial(), fmt.Errorf("the model's stream holds something other than a chat completion: %s",
				x.quote(string(line)))
		} else if len(c.Error) > 0 && string(c.Error) != "null" {
			return a.partial(), fmt.Errorf("the model failed during its reply: %s", x.quote(string(c.Error)))
		}
		if x.request.OnChunk != nil {
			x.request.OnChunk(line)
		}
		a.add(c, x.request)
		if len(a.calls) > maxToolCalls {
			return a.partial(), fmt.Errorf("the model made more than %d tool calls in one reply", maxToolCalls)
		}
	}
}

func (a *assembly) add(c chunk, request Request) {
	id, _ := c.ID.(string)
	model, _ := c.Model.(string)
	a.id, a.model = cmp.Or(a.id, id), cmp.Or(a.model, model)
	if u := c.Usage; u != nil {
		cache := u.PromptDetails
		a.usage = Usage{
			Input: max(0, u.Prompt-cache.Read-cache.Written), CacheRead: cache.Read, CacheWrite: cache.Written,
			Output: u.Completion, Reasoning: u.CompletionDetails.Reasoning,
		}
	}
	for _, choice := range c.Choices {
		if choice.Index != 0 {
			continue
		}
		thoughts := []string{choice.Delta.ReasoningContent, choice.Delta.Reasoning, choice.Delta.ReasoningText}
		if i := slices.IndexFunc(thoughts, func(thought string) bool { return thought != "" }); i >= 0 {
			a.thinking.WriteString(thoughts[i])
			request.delta(Delta{Thinking: thoughts[i], Signature: reasoningFields[i]})
		}
		text := choice.Delta.Content + choice.Delta.Refusal
		a.text.WriteString(text)
		request.delta(Delta{Text: text})
		for _, piece := range choice.Delta.ToolCalls {
			place := a.callOf(piece)
			call := a.calls[place]
			call.name = cmp.Or(call.name, piece.Function.Name)
			call.arguments.WriteString(piece.Function.Arguments)
			request.delta(Delta{Call: &CallDelta{place, call.id, call.name, piece.Function.Arguments}})
		}
		a.finish = cmp.Or(choice.FinishReason, a.finish)
	}
}

// callOf finds the place of the call that a piece continues. Some servers give every call the same index, or none.
func (a *assembly) callOf(piece openai.ToolCall) int {
	index := *cmp.Or(piece.Index, new(0))
	for place, call := range slices.Backward(a.calls) {
		if call.index == index && (piece.ID == "" || piece.ID == call.id) {
			return place
		}
	}
	a.calls = append(a.calls, &partialCall{index: index, id: piece.ID})
	return len(a.calls) - 1
}

func (a *assembly) partial() Reply {
	return Reply{
		Text: a.text.String(), Thinking: a.thinking.String(), Usage: a.usage,
		ID: a.id, Model: a.model, RawStopReason: string(a.finish),
	}
}

func (a *assembly) whole() (Reply, error) {
	reply := a.partial()
	switch a.finish {
	case openai.FinishReasonLength:
		reply.StopReason = MaxTokens
	case openai.FinishReasonStop, "end":
		reply.StopReason = Finished
	case openai.FinishReasonToolCalls, openai.FinishReasonFunctionCall:
		reply.StopReason = ToolUse
	default:
		return reply, fmt.Errorf("the server ended the reply with the reason %.100q", a.finish)
	}
	for _, partial := range a.calls {
		arguments, valid := loosejson.Arguments(partial.arguments.String())
		call := ToolCall{ID: cmp.Or(partial.id, newCallID()), Name: partial.name, Arguments: arguments}
		if !valid {
			call.Malformed = strings.TrimSpace(partial.arguments.String())
		}
		reply.ToolCalls = append(reply.ToolCalls, call)
	}
	return reply, nil
}

func newCallID() string { return "call_" + strings.ToLower(rand.Text()) }
