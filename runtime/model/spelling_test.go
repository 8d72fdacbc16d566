package model

import (
	"strings"
	"testing"
)

func TestScriptValuesStayAsTyped(t *testing.T) {
	for typed := range strings.FieldsSeq(
		"1.10 007 0x1F 1_000 1e3 +5 .5 .inf True true 12345678901234567890123 2001-02-03 42 1.5") {
		steps, err := parseScript(
			"version: 1\nreplies:\n  - {text: &a " + typed + ", expect: *a}\n  - thinking: " + typed)
		if err != nil || steps[0].Text != typed || steps[0].Expect != typed || steps[1].Thinking != typed {
			t.Errorf("%s became %+v, %v", typed, steps, err)
		}
	}
	for typed, want := range map[string]string{
		`version: 1
replies: [{toolCalls: [{name: t, arguments: {zip: 01234, v: 1.10, n: -7, x: 2.5, on: true, 007: a, id: 9007199254740993}}]}]`: `{"zip":"01234","v":"1.10","n":-7,"x":2.5,"on":true,"007":"a","id":"9007199254740993"}`,
		`{"version": 1, "replies": [{"toolCalls": [{"name": "t", "arguments": {"x": 2.50, "n": 3}}]}]}`: `{"x":2.5,"n":3}`,
	} {
		steps, err := parseScript(typed)
		if err != nil || steps[0].ToolCalls[0].Arguments.String() != want {
			t.Errorf("%s became %+v, %v", typed, steps, err)
		}
	}
}
