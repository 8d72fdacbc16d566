package spec_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/pikit-dev/pikit/spec"
)

func TestMistakesInCaseFiles(t *testing.T) {
	dialect, err := spec.Builtin("pi")
	if err != nil {
		t.Fatal(err)
	}
	for body, want := range map[string]string{
		"steps: []":                                             "2: the case has no steps",
		"steps: [{tool: a, emit: b}]":                           "4: a step needs exactly one of",
		"steps: [{tool: a, reslt: 1}]":                          `4: unknown key "reslt"; did you mean "result"?`,
		"steps: [{tool: a, as: x, seen: []}]":                   `4: a step with "as" is not waited for`,
		"steps: [{sleep: 1s, as: x}]":                           "4: only a step that sends a request",
		"steps: [{prompt: a}, {tool: b}]":                       `4: "tool" works only on the wire`,
		"steps: [{prompt: a, host: []}]":                        `4: "host" works only on the wire`,
		"steps: [{prompt: a, steer: b}]":                        "4: a step needs exactly one of",
		"steps: [{exit: true}, {prompt: a}]":                    `4: no step can follow "exit"`,
		"steps: [{prompt: a, never: [tool_cal]}]":               `4: unknown event "tool_cal"; did you mean "tool_call"?`,
		"steps: [{prompt: a, events: [{inpt: {}}]}]":            `4: unknown event "inpt"`,
		"steps: [{prompt: a, record: [request]}]":               `4: unknown thing to record "request"; did you mean "requests"?`,
		"steps: [{prompt: a, record: [turn_end.message.role]}]": `4: only whole fields are recorded: write turn_end.message`,
		"steps: [{prompt: a, as: b, order: []}]":                `4: a step with "as" is not waited for`,
		"steps: [{prompt: a, model: [{text: 5}]}]":              `4: the model's "text" is a string`,
		"steps: [{prompt: a, model: [{error: b}]}]":             `4: the model's "error" needs a "status"`,
		"steps: [{prompt: a, model: [{hold: yes}]}]":            `4: the model's "hold" is start or end`,
		"steps: [{prompt: a, files: {../b: c}}]":                `4: the file "../b" would leave`,
		"steps: [{prompt: a, replies: [{to: b}]}]":              `4: in a whole run, "replies" are results for dialogs`,
		"proves: wire\n    steps: [{prompt: a}]":                `2: with these steps, "proves" is run or presence`,
		"models: [{name: a}]\n    steps: [{prompt: a}]":         `2: each of "models" needs an "id"`,
		"steps: [{waitFor: a, result: 1}]":                      "4: this step gets no answer",
		"steps: [{tool: a, as: first}, {await: frist}]":         `4: unknown started step "frist"`,
		"steps: [{tool: a, errorMessage: b}]":                   `4: "errorMessage" needs an "error"`,
		"steps: [{command: a, with: b}]":                        `4: a command takes its text as "args"`,
		"steps: [{tool: a, args: b}]":                           `4: only a command takes "args"`,
		"steps: [{call: a, with: [1]}]":                         "4: a call takes a mapping",
		"steps: [{tool: a, host: [{ui.notify: Hello}]}]":        `4: write each request under "host"`,
		"steps: [{tool: a, published: {a.publish: [1]}}]":       `4: write "published" as`,
		"steps: [{tool: a, seen: [{a: {$matches: '('}}]}]":      "4: $matches needs a regular expression",
		"covers: [pi.exce]\n    " +
			"steps: [{tool: a}]": `4: unknown member "pi.exce"; did you mean "pi.exec"?`,
		"when: {fires: [start]}\n    steps: [{tool: a}]":                `4: unknown event "start"`,
		"budgets: {handler: 5}\n    steps: [{tool: a}]":                 `4: "5" is not a duration`,
		"files: {../a.ts: x}\n    steps: [{tool: a}]":                   `4: the file "../a.ts" would leave`,
		"files: {main.ts: x}\n    extension: y\n    steps: [{tool: a}]": "4: the case's extension is main.ts already",
		"steps: [{tool: a}]\n  - {name: a, rule: b, " +
			"steps: [{tool: a}]}": `5: duplicate case "a"; it is first at mine/a.yaml:2`,
	} {
		files := fstest.MapFS{
			"a.yaml": {Data: []byte("cases:\n  - name: a\n    rule: b\n    " + body + "\nversion: 1")},
		}
		if _, err := dialect.LoadCases(files, "mine"); err == nil ||
			!strings.Contains(err.Error(), "mine/a.yaml:"+want) {
			t.Errorf("%s\ngot %v\nwant %s", body, err, want)
		}
	}
}

func TestOtherFilesAmongCasesArePassedOver(t *testing.T) {
	dialect, err := spec.Builtin("pi")
	if err != nil {
		t.Fatal(err)
	}
	other := &fstest.MapFile{Data: []byte("on: push")}
	cases, err := dialect.LoadCases(fstest.MapFS{
		"deep/A.YML":   {Data: []byte("version: 1\ncases: [{name: a, rule: b, steps: [{tool: a}]}]")},
		"deep/._A.YML": other, ".github/ci.yml": other, "node_modules/a/b.yaml": other, "README.md": other,
	}, "")
	if err != nil || len(cases) != 1 {
		t.Errorf("got %d cases and %v", len(cases), err)
	}
}
