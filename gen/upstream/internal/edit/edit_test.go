package edit

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// asSaved runs a test on a clean file and on one from Windows.
func asSaved(t *testing.T, before, want string, change func([]byte) ([]byte, error)) {
	t.Helper()
	windows := func(text string) string { return bom + strings.ReplaceAll(text, "\n", "\r\n") }
	for _, save := range []func(string) string{strings.Clone, windows} {
		got, err := change([]byte(save(before)))
		if diff := cmp.Diff(save(want), string(got)); diff != "" || err != nil {
			t.Errorf("%v\n%s", err, diff)
		}
	}
}

func TestAppendToAList(t *testing.T) {
	for name, c := range map[string]struct{ before, want string }{
		"block": {
			"a:\n  b:\n    - x # why\n\n  # next\n  c: 1\n", "a:\n  b:\n    - x # why\n    - new\n\n  # next\n  c: 1\n",
		},
		"flush with a key": {"a:\n  b:\n  - x\n  c: 1\n", "a:\n  b:\n  - x\n  - new\n  c: 1\n"},
		"no last newline":  {"a:\n  b:\n    - x", "a:\n  b:\n    - x\n    - new"},
		"anchored":         {"a:\n  b: &all\n    - x\n", "a:\n  b: &all\n    - x\n    - new\n"},
		"flow":             {"a:\n  b: [é, y] # [z]\n", "a:\n  b: [é, y, new] # [z]\n"},
		"flow over lines":  {"a:\n  b: [\n    x, # why\n    ]\n", "a:\n  b: [\n    x, # why\n    new]\n"},
		"empty":            {"a:\n  b: [] # none\n", "a:\n  b: # none\n    - new\n"},
		"null":             {"a:\n  b:\n  c: 1\n", "a:\n  b:\n    - new\n  c: 1\n"},
		"empty in a flow":  {"a: {b: []}\n", "a: {b: [new]}\n"},
		"missing in flow":  {"a: {c: 1}\n", "a: {c: 1, b: [new]}\n"},
		"missing":          {"# top\nz: 1\n", "# top\nz: 1\na:\n  b:\n    - new\n"},
	} {
		t.Run(name, func(t *testing.T) {
			asSaved(t, c.before, c.want, func(data []byte) ([]byte, error) {
				return Append(data, []string{"a", "b"}, Item{Text: "new"})
			})
		})
	}
}

func TestAppendToAMapping(t *testing.T) {
	asSaved(t,
		"a:\n  \"on\":\n    doc: |\n      text\n\n      # more\n\n# next\nb: 1\n",
		"a:\n  \"on\":\n    doc: |\n      text\n\n      # more\n  new:\n    doc: x\n\n# next\nb: 1\n",
		func(data []byte) ([]byte, error) {
			return Append(data, []string{"a"}, Item{Key: "new", Items: []Item{{Key: "doc", Text: "x"}}})
		})
}

func TestAppendRefusesAnAlias(t *testing.T) {
	_, err := Append([]byte("a: &x [1]\nb: *x\n"), []string{"b"}, Item{Text: "2"})
	if err == nil || !strings.HasPrefix(err.Error(), "line 2:") {
		t.Errorf("got %v", err)
	}
}

func TestReplaceTouchesOnlyTheTopLevel(t *testing.T) {
	asSaved(t, "o:\n  pin: 1.0.0\npin:  \"1.0.0\" # was 1.0.0\n", "o:\n  pin: 1.0.0\npin:  \"1.2.0\" # was 1.0.0\n",
		func(data []byte) ([]byte, error) { return Replace(data, "pin", "1.2.0") })
}
