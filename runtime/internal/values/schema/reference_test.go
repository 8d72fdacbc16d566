package schema_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/values/schema"
)

// keywords are parts of random schemas. Each @ is another schema.
const keywords = `"type":"integer"; "type":["string","null"]; "type":"object"; "type":"array"; "const":[1]; "const":{"a":1}
"enum":["a",1,null]; "minimum":1; "exclusiveMinimum":1; "maximum":1; "exclusiveMaximum":1; "multipleOf":0.1; "minLength":2; "maxLength":1
"pattern":"^a"; "minItems":2; "maxItems":1; "uniqueItems":true; "items":@; "prefixItems":[@]; "contains":@; "minContains":0; "minContains":2
"maxContains":1; "unevaluatedItems":@; "required":["a"]; "minProperties":2; "maxProperties":1; "properties":{"a":@,"b":@}
"patternProperties":{"^b":@}; "additionalProperties":@; "propertyNames":@; "dependentRequired":{"a":["b"]}; "dependentSchemas":{"a":@}
"unevaluatedProperties":@; "allOf":[@,@]; "anyOf":[@,@]; "oneOf":[@,@]; "not":@; "if":@; "then":@; "else":@; "$ref":"#/$defs/d"; "$ref":"#tree"`

func randomText(random *rand.Rand, parts []string, depth int, leaves []string, wrap func([]string) string) string {
	if depth == 0 || random.IntN(5) == 0 {
		return leaves[random.IntN(len(leaves))]
	}
	var chosen []string
	for _, i := range random.Perm(len(parts))[:1+random.IntN(3)] {
		part := parts[i]
		for strings.Contains(part, "@") {
			part = strings.Replace(part, "@", randomText(random, parts, depth-1, leaves, wrap), 1)
		}
		chosen = append(chosen, part)
	}
	return wrap(chosen)
}

func TestVerdictsAreThoseOfACompleteValidator(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 2020))
	parts := strings.Split(strings.ReplaceAll(keywords, "\n", ";"), ";")
	shapes := []string{`[]`, `[@]`, `[@,@]`, `[@,@,@]`, `{}`, `{"a":@}`, `{"a":@,"b":@}`, `{"bc":@,"c":@}`}
	scalars := []string{`1`, `1`, `0.3`, `2`, `0.25`, `"a"`, `"😀"`, `"ab"`, `null`, `true`}
	refused := 0
	for range 600 {
		body := randomText(random, parts, 3, []string{"true", "false", `{"type":"number"}`}, func(c []string) string {
			return "{" + strings.Join(c, ",") + "}"
		})
		document := `{"$defs":{"d":{"properties":{"a":{"const":1}}},"t":{"$anchor":"tree","maxItems":2,"items":{"$ref":"#tree"}}},"allOf":[` + body + `]}`
		ours, err := schema.Compile(parse(t, document))
		if err != nil {
			t.Fatal(err)
		}
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource("urn:test", api.Plain(parse(t, document))); err != nil {
			t.Fatal(err)
		}
		theirs := compiler.MustCompile("urn:test")
		for range 20 {
			text := randomText(random, shapes, random.IntN(3), scalars, func(c []string) string { return c[0] })
			problems, err := ours.Check(parse(t, text)), theirs.Validate(api.Plain(parse(t, text)))
			if (problems == nil) != (err == nil) {
				t.Fatalf("%s by %s: we say %q, and the reference %v", text, body, problems, err)
			}
			refused += min(len(problems), 1)
		}
	}
	if refused < 2000 || refused > 10000 {
		t.Errorf("%d of 12000 were refused: the samples are one-sided", refused)
	}
}

func TestMalformedKeywordsAreNamed(t *testing.T) {
	for document, want := range map[string]string{
		`{"properties": {"a": {"type": "text"}}}`: "#/properties/a/type must be a JSON type",
		`{"required": true}`:                      "#/required must be a list of strings",
		`{"anyOf": [3]}`:                          "#/anyOf/0 must be a schema",
		`{"minLength": -1}`:                       "#/minLength must be a count",
		`{"items": {"$ref": "#/none"}}`:           "#/items/$ref must be a reference to a part of this schema",
	} {
		if _, err := schema.Compile(parse(t, document)); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", document, err, want)
		}
	}
}

func TestEndlessReferenceIsAProblem(t *testing.T) {
	if problems := compile(t, `{"anyOf": [{"$ref": "#"}, {"$ref": "#"}]}`).Check(1.0); len(problems) != 1 {
		t.Errorf("got %q", problems)
	}
}
