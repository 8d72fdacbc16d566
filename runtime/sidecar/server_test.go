package sidecar_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/sidecar"
)

const initialize = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":1}}` + "\n"

type response struct {
	ID     any
	Method string
	Result json.RawMessage
	Error  *struct {
		Code    int
		Message string
	}
}

// serve pipes a script through a server, and returns its answers.
func serve(t testing.TB, script ...io.Reader) (answers []response) {
	var out bytes.Buffer
	if err := sidecar.Serve(t.Context(), io.MultiReader(script...), &out, sidecar.Options{}); err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(out.Bytes()) {
		batch := make([]response, 1)
		if json.Unmarshal(line, &batch[0]) != nil && json.Unmarshal(line, &batch) != nil {
			t.Fatalf("the server wrote %q", line)
		}
		for _, r := range batch {
			if r.Method == "" {
				answers = append(answers, r)
			}
		}
	}
	return answers
}

func TestABadMessageGetsAnErrorAndEndsNothing(t *testing.T) {
	request := func(method, params string) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
	}
	for name, c := range map[string]struct {
		line, message string
		code          int
	}{
		"not JSON":        {"hello", "", -32700},
		"cut short":       {`{"jsonrpc":"2.0","id":1,"meth`, "", -32700},
		"no method":       {`{"jsonrpc":"2.0","id":1}`, "no method", -32600},
		"unknown method":  {request("session.explode", "{}"), "session.explode", -32601},
		"wrong type":      {request("session.open", `{"sessionId":"a","paths":7}`), "paths", -32602},
		"unknown session": {request("session.abort", `{"sessionId":"gone"}`), "gone", -32000},
		"too deep": {
			request("session.update", strings.Repeat("[", 5000)+strings.Repeat("]", 5000)), "nested", -32602,
		},
		"too long": {
			request("session.update", `["`+strings.Repeat("x", api.MaxMessageBytes)+`"]`), "64 MiB", -32600,
		},
		"other version": {request("initialize", `{"protocolVersion":99}`), "99", -32000},
	} {
		t.Run(name, func(t *testing.T) {
			var failures, successes int
			for _, r := range serve(t, strings.NewReader(initialize+c.line+"\n"),
				strings.NewReader(strings.Replace(initialize, "hello", "again", 1))) {
				if r.Error == nil {
					successes++
					continue
				}
				failures++
				if r.Error.Code != c.code || !strings.Contains(r.Error.Message, c.message) {
					t.Errorf("got the error %+v, want %d with %q", r.Error, c.code, c.message)
				}
			}
			if failures != 1 || successes != 2 {
				t.Errorf("got %d errors and %d results", failures, successes)
			}
		})
	}
}

func TestALateAnswerIsNotTakenForARequest(t *testing.T) {
	var script strings.Builder
	for id := range 200 {
		fmt.Fprintf(&script, `{"jsonrpc":"2.0","id":%d,"result":{"method":"GET"}}`+"\n", id)
		fmt.Fprintf(&script, `{"jsonrpc":"2.0","id":%d,"method":"session.close","params":{"sessionId":"none"}}`+"\n",
			id)
	}
	answers := serve(t, strings.NewReader(initialize+script.String()))
	if failed := slices.IndexFunc(answers, func(r response) bool { return r.Error != nil }); failed >= 0 {
		t.Errorf("%v gave %+v", answers[failed].ID, answers[failed].Error)
	} else if len(answers) != 201 {
		t.Errorf("got %d answers", len(answers))
	}
}

func TestManySessionsFromAScriptSavedOnWindows(t *testing.T) {
	const sessions = 50
	var script strings.Builder
	script.WriteString("\ufeff" + initialize + "\n")
	for i := range sessions {
		fmt.Fprintf(&script,
			`{"jsonrpc":"2.0","id":"open%d","method":"session.open","params":{"sessionId":"%[1]d","cwd":".","paths":[%s],"state":{"systemPrompt":"%[1]d"}}}`+"\n",
			i, must(json.Marshal(extension("healthy.ts"))))
		fmt.Fprintf(&script,
			`{"jsonrpc":"2.0","id":%d,"method":"extensions.tools.execute","params":{"sessionId":"%[1]d","name":"ping"}}`+
				"\n", i)
	}
	pings := 0
	for _, r := range serve(t, strings.NewReader(strings.ReplaceAll(script.String(), "\n", "\r\n"))) {
		if id, isPing := r.ID.(float64); isPing && bytes.Contains(r.Result, fmt.Appendf(nil, `"startup %v"`, id)) {
			pings++
		} else if isPing || r.Error != nil {
			t.Errorf("%v gave %s %+v", r.ID, r.Result, r.Error)
		}
	}
	if pings != sessions {
		t.Errorf("%d of %d sessions answered", pings, sessions)
	}
}

func FuzzServe(f *testing.F) {
	for _, seed := range []string{
		"", "[]", "[1]", "null", `{"id":1,"result":{}}`, `{"jsonrpc":"2.0","method":"rpc.drain"}`,
		`{"jsonrpc":"2.0","id":2,"method":"session.update","params":{"state":null}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, r := range serve(t, strings.NewReader(line+"\n"+initialize)) {
			if r.ID == "hello" {
				return
			}
		}
		t.Error("the server stopped answering")
	})
}
