package schema_test

import (
	"strings"
	"testing"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/builtin/parity"
	"github.com/pikit-dev/pikit/runtime/internal/pi/pimodules"
	"github.com/pikit-dev/pikit/runtime/internal/values/schema"
)

func TestAgainstRealPi(t *testing.T) { parity.Run(t, pimodules.Library()) }

func parse(t *testing.T, text string) api.Value {
	t.Helper()
	value, err := api.ParseJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func compile(t *testing.T, text string) *schema.Schema {
	t.Helper()
	compiled, err := schema.CompileTolerantly(parse(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func TestProblemsNameTheirPlaces(t *testing.T) {
	s := compile(t,
		`{"required": ["id"], "properties": {"rows": {"items": {"properties": {"n": {"type": "number"}}}}}}`)
	problems := s.Check(parse(t, `{"rows": [{"n": 1}, {"n": "x"}]}`))
	if len(problems) != 2 || !strings.HasPrefix(problems[0], "root: ") ||
		!strings.HasPrefix(problems[1], "rows.1.n: ") {
		t.Errorf("got %q", problems)
	}
}

func TestOtherDocumentsAreNeverRead(t *testing.T) {
	const document = `{"$ref": "file:///other.json"}`
	if _, err := schema.Compile(parse(t, document)); err == nil {
		t.Error("Compile took a reference to another document")
	}
	if len(compile(t, document).Check("x")) == 0 {
		t.Error("a reference to another document accepted a value")
	}
}

func TestCoercionOfARecursiveUnionEnds(t *testing.T) {
	const branch = `{"type": "array", "items": {"$ref": "#"}}`
	s := compile(t, `{"anyOf": [{"type": "number"}, `+branch+`, `+branch+`]}`)
	if coerced := s.Coerce("no number"); coerced != "no number" {
		t.Errorf("got %v", coerced)
	}
}

func FuzzCoerce(f *testing.F) {
	f.Add(`{"properties": {"a": {"type": "array", "items": [{"enum": [1]}]}}, "required": 3}`, `{"a": ["1"]}`)
	f.Add(`{"$defs": {"a": {"$id": "a", "type": ["integer", "x"]}}, "anyOf": [{"$ref": "a"}, {"$ref": "#/b/0"}]}`,
		`"2"`)
	f.Add(`{"enum": [[1], {"a": 1}], "const": {}}`, `1`)
	f.Fuzz(func(t *testing.T, document, arguments string) {
		source, sourceErr := api.ParseJSON([]byte(document))
		value, valueErr := api.ParseJSON([]byte(arguments))
		s, err := schema.CompileTolerantly(source)
		if sourceErr != nil || valueErr != nil || err != nil {
			return
		}
		before, _ := api.MarshalJSON(value)
		s.Check(s.Coerce(value))
		if after, _ := api.MarshalJSON(value); string(after) != string(before) {
			t.Errorf("Coerce changed its argument to %s", after)
		}
	})
}
