package loosejson_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/values/loosejson"
)

func TestArguments(t *testing.T) {
	for text, want := range map[string]string{
		" ": "{}", `{"a":1}`: `{"a":1}`, "{\"a\":\"x\ny\\d\"}": `{"a":"x\ny\\d"}`,
		`null`: "", `[1]`: "", `{"a":`: "", `{"a":1}}`: "", `{"a":1`: "",
	} {
		got, valid := loosejson.Arguments(text)
		if valid != (want != "") || valid && got.String() != want || !valid && got.String() != "{}" {
			t.Errorf("%q gives %s, %v", text, got, valid)
		}
	}
}

func TestValuesPastTheLimitsAreLeftOut(t *testing.T) {
	for _, filler := range []string{"[", "1"} {
		var partial loosejson.Partial
		partial.Append(`{"a":true,"b":`)
		for range 100_000 {
			partial.Append(filler)
		}
		written, err := api.MarshalJSON(partial.Value())
		if err != nil || !strings.HasPrefix(string(written), `{"a":true`) || len(written) > 1000 {
			t.Errorf("%s: %.100s, %v", filler, written, err)
		}
	}
}

// However the text is cut, the end is the same, and is what encoding/json reads where that can.
func FuzzPartial(f *testing.F) {
	for seed, text := range []string{
		`{"a": [1.5, -2e3, true, null, {}], "b\n": "x\\\"\u00e9y", "c": {"d": [[false]]}}`,
		`{"e":"\ud83d\ude00 \ud83d é👍","__proto__":[],"e":0}`, "[\"raw\nline \\q \\u12\"]", `{"a":[1,"b`, `}]x "`,
	} {
		for round := range 20 {
			f.Add(text, uint64(seed*20+round))
		}
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		if !utf8.ValidString(text) || len(text) > api.MaxDepth/2 {
			t.Skip()
		}
		random := rand.New(rand.NewPCG(seed, 0))
		var atOnce, inPieces loosejson.Partial
		atOnce.Append(text)
		var given []api.Value
		var copies []any
		for rest := []rune(text); len(rest) > 0; {
			length := 1 + random.IntN(min(4, len(rest)))
			inPieces.Append(string(rest[:length]))
			rest = rest[length:]
			given, copies = append(given, inPieces.Value()), append(copies, api.Plain(inPieces.Value()))
		}
		for i, value := range given {
			if diff := cmp.Diff(copies[i], api.Plain(value)); diff != "" {
				t.Fatalf("a later piece changed value %d:\n%s", i, diff)
			}
		}
		got := api.Plain(inPieces.Value())
		if diff := cmp.Diff(api.Plain(atOnce.Value()), got); diff != "" {
			t.Fatalf("the cuts made a difference:\n%s", diff)
		}
		repaired := loosejson.Repair(text)
		if json.Valid([]byte(text)) && repaired != text {
			t.Fatalf("valid JSON became %q", repaired)
		}
		var want any
		if json.Unmarshal([]byte(repaired), &want) == nil && !cmp.Equal(want, got) {
			t.Fatalf("encoding/json reads it otherwise:\n%s", cmp.Diff(want, got))
		}
	})
}
