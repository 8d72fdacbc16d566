package model

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const sample = `version: 1
replies:
  - expect: list
    text: |
      One
      two
    toolCalls:
      - {name: bash, arguments: {command: ls, timeout: 5, env: [null, {a: 1.5}]}}
  - text: "It said: {{last}}"
  - {status: 429, error: slow down}
`

func load(t *testing.T, text string) (*Script, error) {
	path := filepath.Join(t.TempDir(), "mön script.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return LoadScript(path)
}

func TestScriptPlaysItsFile(t *testing.T) {
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		script, err := load(t, text)
		if err != nil {
			t.Fatal(err)
		}
		request := Request{Messages: []Message{{Role: User, Text: "list them"}}}
		reply, err := script.Complete(t.Context(), request)
		if err != nil || reply.Text != "One\ntwo\n" || reply.StopReason != ToolUse ||
			reply.ToolCalls[0].Arguments.String() != `{"command":"ls","timeout":5,"env":[null,{"a":1.5}]}` {
			t.Fatal(reply, err)
		}
		request.Messages = append(request.Messages, reply.Message(), Message{Role: ToolResult, Text: "a.txt"})
		if reply, err = script.Complete(t.Context(), request); err != nil || reply.Text != "It said: a.txt" {
			t.Fatal(reply, err)
		}
		_, err = script.Complete(t.Context(), request)
		if refusal, ok := errors.AsType[*StatusError](err); !ok || refusal.Status != 429 {
			t.Fatal(err)
		}
		if _, err = script.Complete(t.Context(), request); err == nil ||
			!strings.Contains(err.Error(), "no reply left for request 4") {
			t.Fatal(err)
		}
	}
}

func TestScriptExpectsAndHangs(t *testing.T) {
	script := NewScript(Step{Expect: "blocked"}, Step{Text: "so far", Hang: true})
	if _, err := script.Complete(t.Context(), Request{Messages: []Message{{Text: "ran"}}}); err == nil ||
		!strings.Contains(err.Error(), `expects "blocked"`) {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if reply, err := script.Complete(ctx, Request{OnDelta: func(Delta) { cancel() }}); reply.Text != "so far" ||
		!errors.Is(err, context.Canceled) {
		t.Fatal(reply, err)
	}
}

func TestBadScripts(t *testing.T) {
	for text, want := range map[string]string{
		"version: 1\nreplies: !x a":                 "not valid YAML",
		"":                                          "needs `version: 1`",
		"version: 2\nturns: []":                     "needs `version: 1`",
		"version: 1":                                "list of `replies`",
		"version:\u00a01\nreplies: []":              "no-break space",
		"version: 1\nreplies:\n  - txt: a\n":        `script.yaml:3: unknown field "txt"`,
		"version: 1\nreplies: [{status: 200}]":      "reply 1: status",
		"version: 1\nreplies: [{repeat: true}, {}]": "never be given",
		"version: 1\nreplies: [{toolCalls: [{arguments: {}}]}]":         "needs a name",
		"version: 1\nreplies: [{toolCalls: [{name: a, arguments: x}]}]": "must be a mapping",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want %q, got %v", text, want, err)
		}
	}
}

func FuzzScript(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if steps, err := parseScript(text); err == nil && len(steps) == 0 {
			t.Fatal("a script with no replies was accepted")
		}
	})
}
