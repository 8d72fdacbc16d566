package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/internal/pi/coretools"
	"github.com/pikit-dev/pikit/runtime/internal/values/schema"
	"github.com/pikit-dev/pikit/runtime/internal/values/secret"
	"github.com/pikit-dev/pikit/runtime/pi"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/message"
)

// progressBacklog is how many updates may wait for their handlers. Later ones are dropped.
const progressBacklog = 256

var coreTools = sync.OnceValue(coretools.Coding)

func hostTools() (tools []wire.HostTool) {
	for _, t := range coreTools() {
		tools = append(tools, wire.HostTool{Name: t.Name, Description: t.Description, Parameters: t.Parameters})
	}
	return tools
}

// tool is one that the model is offered.
type tool struct {
	wire.Tool
	// core is nil for an extension's.
	core *coretools.Tool
}

func (c *conversation) tools() (tools []tool) {
	own := c.runner.Catalog().Tools
	var active []string
	c.locked(func() { active = c.activeTools })
	for _, t := range coreTools() {
		if slices.Contains(active, t.Name) &&
			!slices.ContainsFunc(own, func(o wire.Tool) bool { return o.Name == t.Name }) {
			tools = append(tools, tool{
				wire.Tool{
					Name: t.Name, Description: t.Description, Parameters: t.Parameters, PromptSnippet: t.Snippet,
					PromptGuidelines: t.Guidelines,
				}, &t,
			})
		}
	}
	for _, t := range own {
		if t.Active {
			tools = append(tools, tool{Tool: t})
		}
	}
	return tools
}

func (c *conversation) findTool(name string) (tool, bool) {
	for _, t := range c.tools() {
		if t.Name == name {
			return t, true
		}
	}
	return tool{}, false
}

type toolCall struct {
	id, name string
	input    api.Value
	// malformed is what the model wrote, if that was not a JSON object.
	malformed string
	// cutOff is set if the reply that holds the call is not whole.
	cutOff error
	// parent is the call of the tool that made this one.
	parent string
}

// payload begins the payload of an event about the call.
func (call toolCall) payload(pairs ...any) *api.Object {
	payload := api.ObjectOf(append([]any{"toolCallId", call.id, "toolName", call.name}, pairs...)...)
	if call.parent != "" {
		payload.Set("parentToolCallId", call.parent)
	}
	return payload
}

func errorResult(text string) *api.Object {
	return api.ObjectOf("content", message.TextBlocks(text), "details", &api.Object{}, "isError", true)
}

func resultMessage(call, result *api.Object) *api.Object {
	return api.ObjectOf("role", message.RoleToolResult, "toolCallId", call.Text("id"), "toolName", call.Text("name"),
		"content", result.List("content"), "details", result.Get("details"),
		"isError", api.Truthy(result.Get("isError")), "timestamp", message.Now())
}

// callTool always gives a result, since the model must hear of every call that it made.
func (c *conversation) callTool(ctx context.Context, call toolCall) *api.Object {
	c.heedCallers()
	if ctx.Err() != nil {
		return errorResult("The tool did not run: " + context.Cause(ctx).Error())
	}
	c.notify(ctx, contract.EventToolExecutionStart, call.payload("args", call.input))
	began := time.Now()
	result, err := c.gateAndRun(ctx, call)
	if err != nil {
		result = errorResult(err.Error())
	}
	c.notify(ctx, contract.EventToolExecutionEnd, call.payload("result", result, "isError",
		api.Truthy(result.Get("isError")), "durationMs", time.Since(began).Milliseconds()))
	return result
}

func (c *conversation) gateAndRun(ctx context.Context, call toolCall) (result *api.Object, err error) {
	t, found := c.findTool(call.name)
	switch {
	case call.cutOff != nil:
		return nil, fmt.Errorf("the tool did not run, since its arguments may be incomplete: %w", call.cutOff)
	case !found:
		return nil, cmp.Or(c.unmet(), fmt.Errorf("there is no tool %q", call.name))
	case call.malformed != "":
		return nil, fmt.Errorf("the arguments are not a JSON object: %.200s", call.malformed)
	case t.core != nil: // the gate must see the arguments that will run; the runner sees to that for other tools
		if call.input, err = validate(t.core, call.input); err != nil {
			return nil, err
		}
	}
	gate, err := c.emit(ctx, contract.EventToolCall, call.payload("input", call.input))
	err = cmp.Or(err, c.unmet())
	now, found := c.findTool(call.name)
	if err == nil && found && now.ExtensionID != t.ExtensionID {
		err = errors.New("another tool took its name while the extensions were loaded again")
	}
	if verdict, _ := gate.Result.(*api.Object); err != nil {
		return nil, fmt.Errorf("the tool did not run: %w", err)
	} else if api.Truthy(verdict.Get("block")) {
		return errorResult(cmp.Or(verdict.Text("reason"), "An extension blocked the call.")).
			Set("terminate", verdict.Get("terminate")), nil
	} else if edited := gate.Edited.Object("input"); edited != nil {
		call.input = edited
	}
	if result, err = c.runTool(ctx, t, call); err != nil {
		result = errorResult(err.Error())
	}
	result = secret.Keys.Object(result)
	change, err := c.ask(ctx, contract.EventToolResult,
		call.payload("input", call.input, "content", result.List("content"),
			"details", result.Get("details"), "structuredContent", result.Get("structuredContent"), "isError",
			api.Truthy(result.Get("isError"))))
	if err != nil { // a handler may have been about to remove a secret from it
		return nil, fmt.Errorf("the tool was started, but its result is withheld: %w", err)
	}
	result = result.Clone()
	if change.Get("content") != nil {
		result.Delete("structuredContent")
	}
	for field, value := range change.All() {
		if text, isText := value.(string); isText && field == "content" {
			value = message.TextBlocks(text)
		}
		result.Set(field, value)
	}
	return result, nil
}

func validate(t *coretools.Tool, input api.Value) (api.Value, error) {
	if t.Prepare != nil {
		input = t.Prepare(input)
	}
	compiled, err := schema.CompileTolerantly(t.Parameters)
	if err != nil {
		return nil, err
	}
	input = compiled.Coerce(input)
	if problems := compiled.Check(input); problems != nil {
		return nil, fmt.Errorf("the arguments of %s are not valid:\n  - %s", t.Name, strings.Join(problems, "\n  - "))
	}
	return input, nil
}

// runTool fires the tool's updates as events, in order and before it returns.
func (c *conversation) runTool(ctx context.Context, t tool, call toolCall) (result *api.Object, err error) {
	updates, ended := make(chan *api.Object, progressBacklog), make(chan struct{})
	update := func(partial *api.Object) {
		select {
		case updates <- partial:
		default:
		}
	}
	c.locked(func() { c.progress[call.id] = update })
	defer c.locked(func() { delete(c.progress, call.id) })
	go func() {
		defer close(ended)
		if input, _ := call.input.(*api.Object); t.core != nil {
			result, err = t.core.Run(ctx, coretools.Call{Dir: c.options.Cwd, Input: input, Update: update})
			return
		}
		var returned contract.ToolResult
		returned, err = c.runner.ExecuteTool(ctx, pi.ToolCall{Name: call.name, ID: call.id, Input: call.input})
		result = api.MustEncode(returned).(*api.Object)
	}()
	for {
		select {
		case partial := <-updates:
			// A stop drops progress.
			_, _ = c.emit(ctx, contract.EventToolExecutionUpdate,
				call.payload("args", call.input, "partialResult", secret.Keys.Object(partial)))
		case <-ended:
			if len(updates) == 0 {
				return result, err
			}
		}
	}
}
