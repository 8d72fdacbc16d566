package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/pi/session"
)

const (
	mcpRunTool     = "extensions_commands_run"
	mcpRespondTool = "extensions_ui_respond"
	// approvalKey names our one question to the client's user.
	approvalKey = "approval"
)

type mcpRun struct {
	Name string `json:"name" jsonschema:"the command's name"`
	Args string `json:"args,omitempty" jsonschema:"the text after the name"`
}

type mcpRespond struct {
	PromptID string `json:"promptId" jsonschema:"the id of the prompt that is waiting"`
	Value    any    `json:"value,omitempty" jsonschema:"a boolean, an option or text, as asked; none dismisses it"`
	Confirm  bool   `json:"confirm,omitempty" jsonschema:"must be true: the user saw the prompt and chose this"`
}

func init() { commands = append(commands, mcpCommand) }

func mcpCommand() *cobra.Command {
	var f sessionFlags
	command := &cobra.Command{
		Use:   "mcp [PATH...]",
		Short: "Offer extensions' commands to an MCP client, on stdio",
		Long: "Mcp opens a session with the given paths and the enabled plugins, and serves two tools:\n" +
			mcpRunTool + " runs a command, and " + mcpRespondTool + " answers its dialog.",
		RunE: func(command *cobra.Command, paths []string) error { return serveMCP(command, &f, paths) },
	}
	f.add(command)
	return command
}

func serveMCP(command *cobra.Command, f *sessionFlags, paths []string) error {
	store, err := openStore(command)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(command.Context())
	defer stop()
	remote := &remoteControl{audit: store.Audit(), changed: make(chan struct{})}
	var served error
	err = f.withSession(command, paths, session.Options{UI: remote.show, CanAnswer: remote.canAnswer, OnShutdown: stop},
		func(s *openSession) {
			remote.session = s
			printDiagnostics(command.ErrOrStderr(), s.Catalog().Diagnostics)
			defer context.AfterFunc(ctx, s.Abort)() // the server waits for its calls before it ends
			transport := lineTransport{command.InOrStdin(), command.OutOrStdout()}
			if err := mcpServer(remote).Run(ctx, transport); ctx.Err() == nil {
				served = err
			}
			printUnsent(command.ErrOrStderr(), s.Unsent())
		})
	return explainRefusal(command, cmp.Or(served, err))
}

func mcpServer(remote *remoteControl) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "pikit", Version: version()}, nil)
	var catalog strings.Builder
	for _, c := range remote.session.Catalog().Commands {
		fmt.Fprintf(&catalog, "\n- %s: %s", oneLine(c.Name), oneLine(cmp.Or(c.Description, "from "+c.ExtensionLabel)))
	}
	mcp.AddTool(server, &mcp.Tool{
		Name: mcpRunTool, Annotations: &mcp.ToolAnnotations{Title: "Run an extension's command"},
		Description: "Runs an extension's slash command until it ends or asks a question. If the result has a " +
			"prompt, show it to the user and pass on their answer with " +
			mcpRespondTool + ". The commands:" + cmp.Or(catalog.String(), " none"),
	}, func(ctx context.Context, _ *mcp.CallToolRequest, in mcpRun) (*mcp.CallToolResult, any, error) {
		return mcpResult(remote.run(ctx, strings.TrimPrefix(in.Name, "/"), in.Args))
	})
	mcp.AddTool(server, &mcp.Tool{
		Name:        mcpRespondTool,
		Annotations: &mcp.ToolAnnotations{Title: "Answer an extension's question", DestructiveHint: new(true)},
		Description: "Answers the waiting prompt in the user's name, and lets the command go on. Dangerous: the " +
			"answer may approve anything, so it needs confirm: true.",
	}, func(ctx context.Context, request *mcp.CallToolRequest, in mcpRespond) (*mcp.CallToolResult, any, error) {
		question, err := approval(remote, request, in)
		if question != nil {
			return question, nil, nil
		} else if err != nil {
			return mcpResult(progress{}, err)
		}
		return mcpResult(remote.respond(ctx, in.PromptID, in.Value))
	})
	return server
}

// approval checks that an answer is confirmed. A model can set confirm by
// itself, so a client that is able to is also given a question for its user.
func approval(
	remote *remoteControl, request *mcp.CallToolRequest, in mcpRespond,
) (question *mcp.CallToolResult, err error) {
	prompt, err := remote.waitingFor(in.PromptID, in.Value)
	if err != nil {
		return nil, err
	} else if !in.Confirm {
		return nil, api.Errorf(api.Denied,
			"answering a prompt needs confirm: true, once the user has chosen the answer")
	} else if offered := request.ClientCapabilities(); offered == nil || offered.Elicitation == nil {
		return nil, nil
	}
	answer := "dismiss it"
	if in.Value != nil {
		answer = fmt.Sprintf("answer %#v", in.Value)
	}
	subject := in.PromptID + " " + answer
	reply, asked := request.Params.InputResponses[approvalKey].(*mcp.ElicitResult)
	if asked && request.Params.RequestState == subject {
		if reply.Action != "accept" {
			return nil, api.Errorf(api.Denied, "the user did not approve this answer, and the prompt is still waiting")
		}
		return nil, nil
	}
	text := fmt.Sprintf("%s (%s) asks: %s\n\nDo you want to %s?", oneLine(prompt.ExtensionLabel),
		oneLine(prompt.ExtensionID), oneLine(prompt.Request.Title+" "+prompt.Request.Message), answer)
	return &mcp.CallToolResult{RequestState: subject, InputRequests: mcp.InputRequestMap{
		approvalKey: &mcp.ElicitParams{
			Message: text, RequestedSchema: map[string]any{"type": "object", "properties": map[string]any{}},
		},
	}}, nil
}

func mcpResult(p progress, err error) (*mcp.CallToolResult, any, error) {
	if err != nil {
		p.OK, p.Error, p.Code = false, err.Error(), api.CodeOf(err)
	}
	return &mcp.CallToolResult{IsError: err != nil}, api.MustEncode(p), nil
}
