package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type mcpClient struct {
	*testing.T
	session *mcp.ClientSession
	dataDir string
}

func connectMCP(t *testing.T, options *mcp.ClientOptions) mcpClient {
	dataDir := t.TempDir()
	server := exec.Command("pikit", "mcp", "testdata/hosting/deploy.ts", "--data-dir", dataDir)
	server.Env = append(os.Environ(), "HOME="+dataDir, "XDG_CACHE_HOME="+dataDir)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, options).
		Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Errorf("the server did not end cleanly: %v", err)
		}
	})
	return mcpClient{t, session, dataDir}
}

// call expects want in the result, and returns the id of its prompt.
func (c mcpClient) call(tool string, arguments map[string]any, want string) string {
	c.Helper()
	result, err := c.session.CallTool(c.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		c.Fatal(err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	var parsed struct {
		OK     bool
		Prompt struct{ PromptID string }
	}
	if err := json.Unmarshal([]byte(text), &parsed); err != nil || !strings.Contains(text, want) ||
		parsed.OK == result.IsError {
		c.Fatalf("want %s, got %s", want, text)
	}
	return parsed.Prompt.PromptID
}

func (c mcpClient) run(name, want string) string {
	c.Helper()
	return c.call("extensions_commands_run", map[string]any{"name": name, "args": "v2"}, want)
}

func (c mcpClient) respond(id string, value any, confirm bool, want string) string {
	c.Helper()
	return c.call("extensions_ui_respond", map[string]any{"promptId": id, "value": value, "confirm": confirm}, want)
}

func TestMCPRunsACommandAndAnswersItsPrompts(t *testing.T) {
	c := connectMCP(t, nil)
	listed, err := c.session.ListTools(t.Context(), nil)
	if err != nil || len(listed.Tools) != 2 || !strings.Contains(listed.Tools[0].Description, "deploy: Ship it") ||
		!*listed.Tools[1].Annotations.DestructiveHint {
		t.Fatal(listed, err)
	}
	c.run("nothing", "NOT_FOUND")
	first := c.run("deploy", `"extensionLabel":"deploy"`)
	if again := c.run("deploy", "BUSY"); again != first {
		t.Errorf("a busy server shows the prompt %q", again)
	}
	c.respond(first, true, false, "DENIED")
	c.respond(first, "yes", true, "INVALID_ARGUMENT")
	second := c.respond(first, true, true, `"kind":"select"`)
	c.respond(first, true, true, "NOT_FOUND")
	c.respond(second, "moon", true, "INVALID_ARGUMENT")
	c.respond(second, "test", true, "v2 went to test")
	if log, _ := os.ReadFile(filepath.Join(c.dataDir, "logs", "plugin.log")); strings.Count(string(log), first) != 2 {
		t.Errorf("the audit log has %s", log)
	}
	c.respond(c.run("deploy", "confirm"), nil, true, "not deployed")
	c.run("deploy", "confirm") // the client leaves while a prompt is open
}

func TestMCPFollowsTheStore(t *testing.T) {
	c := connectMCP(t, nil)
	plugin := func(args ...string) {
		output, err := exec.Command("pikit", append([]string{"plugin", "--data-dir=" + c.dataDir}, args...)...).
			CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	plugin("import", "../../runtime/pi/plugin/testdata/hello.ts", "--yes")
	c.run("hello", `"message":"Hello"`)
	plugin("revoke", "imported.hello")
	c.run("hello", "NOT_FOUND")
}

func TestMCPAsksTheUserWhenItCan(t *testing.T) {
	actions := make(chan string, 2)
	actions <- "decline"
	actions <- "accept"
	c := connectMCP(t,
		&mcp.ClientOptions{ElicitationHandler: func(
			_ context.Context, request *mcp.ElicitRequest,
		) (*mcp.ElicitResult, error) {
			text := request.Params.Message
			if !strings.Contains(text, "deploy.ts) asks: Deploy?") || !strings.Contains(text, "answer true") {
				t.Errorf("the user is asked %q", text)
			}
			return &mcp.ElicitResult{Action: <-actions}, nil
		}})
	id := c.run("deploy", "confirm")
	c.respond(id, true, true, "did not approve")
	c.respond(id, true, true, `"kind":"select"`)
}
