package pi

import (
	"context"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
)

// Runner is what a [Session] has in common with a session in a supervised
// sidecar, so that a program can take either. [Session] documents the methods.
// Later versions may add some, so implement it only by embedding it.
type Runner interface {
	ID() string
	Start(ctx context.Context) error
	Catalog() wire.Catalog
	Update(ctx context.Context, change wire.State) error
	Emit(ctx context.Context, event string, payload *api.Object) (api.Outcome, error)
	Events() contract.Events
	ExecuteTool(ctx context.Context, call ToolCall) (contract.ToolResult, error)
	RunCommand(ctx context.Context, name, args string) (wire.CommandEnd, error)
	CompleteCommand(ctx context.Context, name, prefix string) (wire.Suggestions, error)
	StreamAgent(ctx context.Context, request AgentRequest) (*api.Object, error)
	Suggest(ctx context.Context, lines []string, cursorLine, cursorCol int) (wire.Suggestions, error)
	RunShortcut(ctx context.Context, keys string) (wire.CommandEnd, error)
	TransformMarkdown(ctx context.Context, markdown string, details *api.Object) (string, error)
	CancelPrompt(extensionID, requestID string)
	Abort()
	Reload(ctx context.Context, paths []string) error
	Close(ctx context.Context) error
	CloseFor(ctx context.Context, reason string) error
}

var _ Runner = (*Session)(nil)
