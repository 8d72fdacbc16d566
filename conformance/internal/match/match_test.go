package match

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pikit-dev/pikit/api"
)

func parse(t *testing.T, text string) api.Value {
	t.Helper()
	value, err := api.ParseJSON([]byte(`{"v":` + text + `}`))
	if text == "" {
		return &api.Object{}
	} else if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestPatterns(t *testing.T) {
	const missing = ""
	for _, test := range []struct {
		want          string
		fits, differs []string
	}{
		{`null`, []string{`null`}, []string{missing, `false`, `0`, `""`, `[]`, `{}`}},
		{`"$absent"`, []string{missing}, []string{`null`, `""`}},
		{`"$any"`, []string{`null`, `[]`, `0`}, []string{missing}},
		{`"$string"`, []string{`""`}, []string{`1`, `null`, missing}},
		{`"$number"`, []string{`0`}, []string{`"1"`, missing}},
		{`[]`, []string{`[]`}, []string{`{}`, `null`, `[null]`, missing}},
		{`[1,2]`, []string{`[1,2]`}, []string{`[2,1]`, `[1]`, `[1,2,3]`}},
		{`["$absent"]`, nil, []string{`[null]`}},
		{`{"a":1}`, []string{`{"a":1}`}, []string{`{"a":1,"b":null}`, `{}`, `{"a":"1"}`}},
		{`{"a":1,"$rest":true}`, []string{`{"b":2,"a":1}`}, []string{`{"b":2}`, `null`}},
		{`{"a":"$absent","$rest":true}`, []string{`{"b":2}`}, []string{`{"a":null}`}},
		{`{"$contains":"b"}`, []string{`"abc"`, `["a","b"]`}, []string{`"ac"`, `["abc"]`, `1`, missing}},
		{`{"$contains":{"a":"$any"}}`, []string{`[1,{"a":2}]`}, []string{`[]`, `"text"`}},
		{`{"$matches":"^a*$"}`, []string{`"aa"`, `""`}, []string{`"ab"`, `null`, missing}},
		{`{"$oneOf":[1,"$absent"]}`, []string{`1`, missing}, []string{`null`, `2`}},
		{`{"$contains":"a","$not":{"$contains":"b"}}`, []string{`"ac"`}, []string{`"ab"`, `"c"`}},
		{`{"$unordered":["$any",1]}`, []string{`[1,2]`, `[2,1]`}, []string{`[2,2]`, `[1]`, `[1,2,3]`, missing}},
		{`{"$unordered":[]}`, []string{`[]`}, []string{`[1]`, `null`, missing}},
		{
			`{"$unordered":[{"a":1,"$optional":true},{"a":"$any"}]}`, []string{`[{"a":1}]`, `[{"a":2},{"a":1}]`},
			[]string{`[]`, `[{"a":2},{"a":2}]`},
		},
	} {
		for _, got := range slices.Concat(test.fits, test.differs) {
			want, value, expected := parse(t, test.want), parse(t, got), slices.Contains(test.fits, got)
			if Fits(want, value) != expected || (Difference(want.(*api.Object), value.(*api.Object)) == "") != expected {
				t.Errorf("does %s fit %s? want %t; the difference is %q", got, test.want, expected,
					Difference(want.(*api.Object), value.(*api.Object)))
			}
		}
	}
}

func TestUnorderedFindsAMatchWheneverThereIsOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var items, patterns []api.Value
		for range 1 + random.IntN(6) {
			item := float64(random.IntN(4))
			items = append(items, item)
			patterns = append(patterns, api.ObjectOf(oneOf, []api.Value{float64(random.IntN(4)), item}))
		}
		random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		if want := api.ObjectOf(Unordered, patterns); !Fits(want, items) || Fits(want, items[1:]) {
			t.Fatalf("%v against %v", want, items)
		}
	}
}

func FuzzParseMessage(f *testing.F) {
	f.Add([]byte(`{"jsonrpc":"2.0","id":1,"result":null}`))
	f.Add([]byte(`{"jsonrpc":"2.0","id":1,"error":{"code":-32000,"message":"no","data":{"code":"BUSY"}}}`))
	f.Add([]byte(`{"jsonrpc":"2.0","id":"a","method":"extensions.ui.request","params":{"request":7}}`))
	f.Add([]byte(`[{"jsonrpc":"2.0"}]`))
	f.Fuzz(func(t *testing.T, line []byte) {
		m, err := parseMessage(line)
		if err == nil && m.method == "" && (m.result == nil) == (m.err == nil) {
			t.Errorf("%q is neither a request nor an answer, and was accepted", line)
		} else if err == nil && m.method != "" {
			answered := false
			host := newScriptedHost()
			host.receive(m.method, m.params, func(api.Value, api.Code) { answered = true })
			if request := (request{m.method, m.params}); !answered || request.trace().Len() != 1 {
				t.Errorf("%q got no answer, or left no trace", line)
			}
		}
	})
}
