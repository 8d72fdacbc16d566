package sidecar

import (
	"cmp"
	"context"
	"errors"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/model"
	"github.com/pikit-dev/pikit/runtime/pikobot"
)

// hostFeatures passes the assistant's features and its model on to the host.
type hostFeatures struct {
	host    wire.Host
	session string
}

func (h hostFeatures) all() pikobot.Features {
	return pikobot.Features{
		Documents: h, Calendar: h, Family: h, Web: h, Research: h, Images: h, Skills: h, Schedules: h,
	}
}

type featureTask = api.Task[api.Value]

func (h hostFeatures) Documents(r *api.Object) (featureTask, error) {
	return h.ask("documents", r, nil)
}
func (h hostFeatures) Calendar(r *api.Object) (featureTask, error) { return h.ask("calendar", r, nil) }
func (h hostFeatures) Family(r *api.Object) (featureTask, error)   { return h.ask("family", r, nil) }
func (h hostFeatures) Web(r *api.Object) (featureTask, error)      { return h.ask("web", r, nil) }
func (h hostFeatures) Research(r *api.Object) (featureTask, error) { return h.ask("research", r, nil) }
func (h hostFeatures) ShowImage(r *api.Object) (featureTask, error) {
	return h.ask("showImage", r, nil)
}
func (h hostFeatures) Skills(r *api.Object) (featureTask, error)   { return h.ask("skills", r, nil) }
func (h hostFeatures) RunSkill(r *api.Object) (featureTask, error) { return h.ask("runSkill", r, nil) }

func (h hostFeatures) GenerateImage(r *api.Object) (featureTask, error) {
	return h.ask("generateImage", r, nil)
}

func (h hostFeatures) ReadSkill(r api.Value, version *int) (featureTask, error) {
	return h.ask("readSkill", r, version)
}

func (h hostFeatures) CreateSchedule(r *api.Object) (featureTask, error) {
	return h.ask("createSchedule", r, nil)
}

func (h hostFeatures) ask(name string, request api.Value, version *int) (featureTask, error) {
	return func(ctx context.Context) (api.Value, error) {
		caller := pikobot.CallerOf(ctx)
		result, err := h.host.Service(ctx, wire.ServiceParams{
			SessionID: h.session, Name: name, Request: request, Version: version,
			Envelope: api.MustEncode(caller.Envelope).(*api.Object), WritesAllowed: caller.WritesAllowed,
		})
		return result, unsupplied(name, err)
	}, nil
}

func unsupplied(service string, err error) error {
	if code := api.CodeOf(err); code == api.NotSupported || code == api.UnknownMethod {
		return api.Errorf(api.NotSupported, "services.%s is not supplied by the host", service)
	}
	return err
}

// Complete implements [model.Client], in pi's shapes as the wire has them.
func (h hostFeatures) Complete(ctx context.Context, request model.Request) (reply model.Reply, err error) {
	params := wire.CompleteParams{SessionID: h.session, Model: &api.Object{}, Context: contextOf(request)}
	if request.MaxTokens > 0 {
		params.Options = api.ObjectOf("maxTokens", request.MaxTokens)
	}
	returned, err := h.host.Complete(ctx, params)
	var message struct {
		Content []struct {
			Type      string      `json:"type"`
			Text      string      `json:"text"`
			ID        string      `json:"id"`
			Name      string      `json:"name"`
			Arguments *api.Object `json:"arguments"`
		} `json:"content"`
		StopReason   model.StopReason `json:"stopReason"`
		ErrorMessage string           `json:"errorMessage"`
		Usage        struct {
			Input     int `json:"input"`
			CacheRead int `json:"cacheRead"`
			Output    int `json:"output"`
		} `json:"usage"`
	}
	if err = cmp.Or(unsupplied("complete", err), api.Decode(returned, &message)); err != nil {
		return reply, err
	} else if message.ErrorMessage != "" {
		return reply, errors.New(message.ErrorMessage)
	}
	reply.StopReason, reply.Usage = cmp.Or(message.StopReason, model.Finished), model.Usage{
		Input: message.Usage.Input, CacheRead: message.Usage.CacheRead, Output: message.Usage.Output,
	}
	for _, block := range message.Content {
		reply.Text += block.Text
		if block.Type == "toolCall" {
			reply.ToolCalls = append(reply.ToolCalls,
				model.ToolCall{ID: block.ID, Name: block.Name, Arguments: block.Arguments.Clone()})
		}
	}
	return reply, nil
}

// contextOf writes a request as systemPrompt, messages and tools.
func contextOf(request model.Request) *api.Object {
	var messages, tools []api.Value
	for _, m := range request.Messages {
		var content []api.Value
		if m.Text != "" {
			content = append(content, api.ObjectOf("type", "text", "text", m.Text))
		}
		for _, image := range m.Images {
			content = append(content, api.ObjectOf("type", "image", "data", image.Data, "mimeType", image.MIMEType))
		}
		for _, call := range m.ToolCalls {
			content = append(content,
				api.ObjectOf("type", "toolCall", "id", call.ID, "name", call.Name, "arguments", call.Arguments))
		}
		message := api.ObjectOf("role", m.Role, "content", content)
		if m.Role == model.ToolResult {
			message.Set("role", "toolResult").Set("toolCallId", m.ToolCallID)
		}
		messages = append(messages, message)
	}
	for _, t := range request.Tools {
		tools = append(tools, api.ObjectOf("name", t.Name, "description", t.Description, "parameters", t.Parameters))
	}
	return api.ObjectOf("systemPrompt", request.System, "messages", messages, "tools", tools)
}
