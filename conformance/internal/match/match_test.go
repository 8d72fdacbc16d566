package match

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pikit-dev/pikit/api"
)

func parse(t *testing.T, text string) *api.Object {
	t.Helper()
	value, err := api.ParseJSON([]byte(`{"v":` + text + `}`))
	if text == "" {
		return &api.Object{}
	} else if err != nil {
		t.Fatal(err)
	}
	return value.(*api.Object)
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
		{`"$boolean"`, []string{`true`, `false`}, []string{missing, `0`, `"true"`}},
		{`{"$containsAll":["a","bc"]}`, []string{`"bca"`, `["bc","a"]`}, []string{`"ab"`, `["a"]`, missing}},
		{`{"$containsAll":[]}`, nil, []string{`"a"`}},
		{`{"$items":"$number"}`, []string{`[]`, `[1,2]`}, []string{`[1,"2"]`, `{}`, missing}},
		{`{"$values":"$number"}`, []string{`{}`, `{"a":1}`}, []string{`{"a":"1"}`, `[]`, missing}},
		{`{"$unordered":[]}`, []string{`[]`}, []string{`[1]`, `null`, missing}},
		{
			`{"$unordered":[{"a":1,"$optional":true},{"a":"$any"}]}`, []string{`[{"a":1}]`, `[{"a":2},{"a":1}]`},
			[]string{`[]`, `[{"a":2},{"a":2}]`},
		},
	} {
		for _, got := range slices.Concat(test.fits, test.differs) {
			want, value, expected := parse(t, test.want), parse(t, got), slices.Contains(test.fits, got)
			if Fits(want, value) != expected || (Difference(want, value) == "") != expected {
				t.Errorf("does %s fit %s? want %t; the difference is %q", got, test.want, expected,
					Difference(want, value))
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

func TestOneItemTooManyIsOneDifference(t *testing.T) {
	want, got := parse(t, `["a",{"b":"$number"},"c"]`), parse(t, `["a","x",{"b":1},"c"]`)
	if diff := Difference(want, got); diff != "v[1], after \"a\"\n- want nothing\n+ got  \"x\"\n" {
		t.Errorf("got %q", diff)
	}
}

func TestSideBySideKeepsBothListsWholeAndInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	list := func() (items []api.Value, shown []string) {
		items = []api.Value{}
		for range random.IntN(8) {
			items = append(items, float64(random.IntN(4)))
			shown = append(shown, Show(items[len(items)-1]))
		}
		return items, shown
	}
	for range 500 {
		want, wanted := list()
		got, observed := list()
		rows := SideBySide(api.ObjectOf("v", want), api.ObjectOf("v", got))
		var left, right []string
		for _, row := range rows {
			if row.Same != (row.Want == row.Got) {
				t.Fatalf("%v beside %v: %+v", want, got, row)
			}
			left, right = append(left, strings.Fields(row.Want)...), append(right, strings.Fields(row.Got)...)
		}
		if same := slices.Equal(wanted, observed); same != (rows == nil) ||
			!same && (!slices.Equal(left, wanted) || !slices.Equal(right, observed)) {
			t.Fatalf("%v beside %v: %+v", want, got, rows)
		}
	}
}
