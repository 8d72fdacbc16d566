package record

import (
	"reflect"
	"strings"
	"testing"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/spec"
)

func dialect(t testing.TB) *spec.Spec {
	s, err := spec.Builtin("pi")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func object(t testing.TB, text string) *api.Object {
	value, err := api.ParseJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return value.(*api.Object)
}

// applied gives the last step of a file's first case new keys.
func applied(s *spec.Spec, text string, keys *api.Object) (string, error) {
	cases, err := s.ParseCases("cases.yaml", []byte(text))
	if err != nil {
		return "", err
	}
	steps := cases[0].Steps
	edited, err := Apply(s, "cases.yaml", []byte(text), []Change{{steps[len(steps)-1], keys}})
	return string(edited), err
}

func TestRecordingChangesOnlyTheExpectations(t *testing.T) {
	const head = "# About the file.\nversion: 1\ncases:\n- name: a\n  rule: r\n  steps:\n"
	const tail = "\n# About b.\n- {name: b, rule: r, steps: [{rpc: get_state}]}\n"
	keys := api.ObjectOf("seen", []string{"new"}, "never", nil)
	for name, test := range map[string]struct{ before, after string }{
		"a block": {
			"  - prompt: Hi # why\n    seen:\n    - old # stale\n\n    - older\n    never: [input]\n    model: [{text: Yo}]\n",
			"  - prompt: Hi # why\n    # stale\n    model: [{text: Yo}]\n    seen: [new]\n",
		},
		"a line":           {"  - {prompt: Hi, never: [input]} # why\n", "  - prompt: Hi\n    seen: [new]\n    # why\n"},
		"a line, broken":   {"  - {prompt: Hi,\n     seen: [old]}\n", "  - prompt: Hi\n    seen: [new]\n"},
		"the first key":    {"  -   seen: [old]\n      prompt: Hi\n", "  -   prompt: Hi\n      seen: [new]\n"},
		"a text with keys": {"  - prompt: |\n      seen: no\n      # text\n", "  - prompt: |\n      seen: no\n      # text\n    seen: [new]\n"},
	} {
		for _, ender := range []string{"\n", "\r\n"} {
			got, err := applied(dialect(t), "\ufeff"+strings.ReplaceAll(head+test.before+tail, "\n", ender), keys)
			if want := strings.ReplaceAll(head+test.after+tail, "\n", ender); got != want {
				t.Errorf("%s: got %v\n%s", name, err, got)
			}
		}
	}
}

func TestAStepThatCannotBeRewrittenIsRefused(t *testing.T) {
	for _, steps := range []string{" [{prompt: Hi}]\n", "\n  - &same {prompt: Hi}\n  - *same\n"} {
		_, err := applied(dialect(t), "version: 1\ncases:\n- name: a\n  rule: r\n  steps:"+steps, api.ObjectOf("seen", []string{"new"}))
		if err == nil || !strings.Contains(err.Error(), "cannot be rewritten") {
			t.Errorf("%q gave %v", steps, err)
		}
	}
}

func FuzzWhatIsWrittenReadsBack(f *testing.F) {
	for _, text := range []string{
		`"a: b"`, `"# c"`, `"- d"`, `"010"`, `"1e3"`, `"null"`, `"No"`, `"<<"`, `" e"`, `"f\n\u2028\u0000\u0085\ufeff"`, `"$dir/g h"`,
		`{"":[],"i j":{},"true":null,"<<":1}`, `[1.5,-2,1e21,false]`, `["` + strings.Repeat("long ", 30) + `",[["` + strings.Repeat("x", 130) + `"]]]`,
	} {
		f.Add(text)
	}
	s := dialect(f)
	f.Fuzz(func(t *testing.T, text string) {
		value, err := api.ParseJSON([]byte(text))
		if err != nil || strings.Contains(text, "$matches") || strings.Count(text, "[")+strings.Count(text, "{") > 20 {
			return
		}
		edited, err := applied(s, "version: 1\ncases:\n- name: a\n  rule: r\n  steps:\n  - prompt: Hi\n", api.ObjectOf("seen", []api.Value{value}))
		if err != nil {
			t.Fatal(err, YAML(api.ObjectOf("seen", value), ""))
		}
		cases, _ := s.ParseCases("cases.yaml", []byte(edited))
		if got := cases[0].Steps[0].Seen[0]; !reflect.DeepEqual(api.Plain(got), api.Plain(value)) {
			t.Errorf("%s came back as %v", text, got)
		}
	})
}

func TestTheProgramsOwnWordsAreNotRecorded(t *testing.T) {
	c := &spec.Case{Extension: `throw new Error("no luck")`, Steps: []*spec.Step{{Prompt: "Use it", Seen: []api.Value{"Tool failed"}}}}
	got := WordingOf(c, "SYSTEM").Generalise(object(t, `{"order":["message_start user"],"seen":[
		"Use it", "Use it 2", "toolResult", "<id 1>", "Tool failed", "Tool failed: no luck", "SYSTEM says: Use it",
		{"errorMessage":"Aborted","timestamp":5,"sections":{"a":"b"}}]}`))
	want := object(t, `{"order":["message_start user"],"seen":[
		"Use it", "Use it 2", "toolResult", "<id 1>", "$string", {"$contains":"no luck"}, {"$containsAll":["SYSTEM","Use it"]},
		{"errorMessage":"$string","timestamp":"$number","sections":"$any"}]}`)
	if got.String() != want.String() {
		t.Errorf("got %s", got)
	}
}
