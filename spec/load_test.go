package spec_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/spec"
)

const toyAPI = `version: 1
name: toy
upstream: 2.0.0
defaultProfile: basic
owners:
  API:
    doc: The API.
    path: toy
    members:
      count:
        doc: Counts.
        signature: "(what: string) => number"
        neutral: 0
      size:
        doc: Measures.
        type: Size
        neutral: {width: 0}
        since: 2.0.0
events:
  opened:
    doc: Something opened.
    payload:
      name: string
types:
  Size:
    doc: A size.
    fields:
      width: number
      unit?: "'cm' | 'in'"
budgets:
  load: How long loading takes.
`

const toyProfile = `version: 1
name: basic
members:
  supported: [toy.count]
  unsupported: [toy.size]
events:
  notification: [opened]
budgets:
  load: 5s
`

func loadToy(api, profile string) (*spec.Spec, error) {
	return spec.Load(fstest.MapFS{
		"toy/api.yaml": {Data: []byte(api)}, "toy/profiles/basic.yaml": {Data: []byte(profile)},
	}, "toy")
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error:\n%v\nwant one with:\n%s", err, want)
	}
}

func TestMistakesNameFileLineAndRemedy(t *testing.T) {
	for _, c := range []struct{ name, old, new, want string }{
		{
			"unknown key", "neutral: 0", "neutral: 0\n        sincce: 1.0.0",
			`toy/api.yaml:14: unknown key "sincce"; did you mean "since"?`,
		},
		{"missing key", "        doc: Counts.\n", "", `toy/api.yaml:10: the key "doc" is missing; add it`},
		{
			"duplicate key", "      size:", "      count:",
			`toy/api.yaml:14: duplicate key "count"; it is first on line 10`,
		},
		{
			"duplicate class", "unsupported: [toy.size]", "unsupported: [toy.size, toy.count]",
			`basic.yaml:5: duplicate member "toy.count"; it is first on line 4`,
		},
		{
			"duplicate field", "      width: number", "      width: number\n      width?: number",
			`toy/api.yaml:29: duplicate field "width"`,
		},
		{
			"unclassified member", "  unsupported: [toy.size]\n", "",
			"basic.yaml:3: toy.size (toy/api.yaml:14) has no class; list it under members.unsupported",
		},
		{
			"unclassified event", "[opened]", "[]",
			"basic.yaml:6: the event opened (toy/api.yaml:20) has no capability; list it under events.deferred",
		},
		{
			"unknown member", "[toy.count]", "[toy.count, toy.sise]",
			`basic.yaml:4: unknown member "toy.sise"; did you mean "toy.size"?`,
		},
		{"bare member", "[toy.count]", "[count]", `basic.yaml:4: unknown member "count"; did you mean "toy.count"?`},
		{"unknown type", "type: Size", "type: Sise", `toy/api.yaml:14: unknown type "Sise"; did you mean "Size"?`},
		{
			"unreadable type", "=> number", "number",
			`toy/api.yaml:12: cannot read the type "(what: string) number": expected "=>"`,
		},
		{
			"neutral of another type", "neutral: 0", `neutral: ""`,
			"toy/api.yaml:10: the neutral value of toy.count does not fit its type: string is not number; " +
				"try neutral: 0",
		},
		{"no neutral", "        neutral: 0\n", "", "undefined is not number; try neutral: 0"},
		{"neutral lacks a field", "{width: 0}", "{}", `in "width", undefined is not number; try neutral: {"width":0}`},
		{
			"neutral has another field", "{width: 0}", "{width: 0, unti: cm}",
			`there is no field "unti"; did you mean "unit"?`,
		},
		{"neutral outside the literals", "{width: 0}", "{width: 0, unit: mm}", `in "unit", string is not 'cm' | 'in'`},
		{"unknown word", "neutral: 0", "neutral: $nop", `did you mean "$noop"?`},
		{
			"circular alias", "types:", "types:\n  Loop: {doc: x, is: 'Loop[]'}",
			"toy/api.yaml:25: Loop is an alias of itself",
		},
		{"short release", "upstream: 2.0.0", "upstream: 2.10", `"2.10" is not a release`},
		{
			"later format", "version: 1\nname: basic", "version: 2\nname: basic",
			"basic.yaml:1: format version 2 is not known",
		},
		{"bare number as a duration", "load: 5s", "load: 5", `basic.yaml:9: "5" is not a duration`},
		{"text for a list", "[opened]", "opened", "basic.yaml:7: expected a list, not "},
		{"field without a type", "name: string", "name:", "toy/api.yaml:23: expected text, not null"},
		{"no-break space", "name: basic", "name:\u00a0basic", "no-break spaces"},
		{"tab", "  load: 5s", "\tload: 5s", "basic.yaml:9: not valid YAML"},
		{
			"circle of profiles", "name: basic", "name: basic\nextends: basic",
			"basic.yaml:3: \"basic\" extends this profile in turn",
		},
		{
			"real and inert", "types:", "modules:\n  m: {doc: x, exports: [a], inert: [a]}\ntypes:",
			`toy/api.yaml:25: duplicate export "a"`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := loadToy(strings.Replace(toyAPI, c.old, c.new, 1), strings.Replace(toyProfile, c.old, c.new, 1))
			wantError(t, err, c.want)
		})
	}
}

func TestAllMistakesComeAtOnceInFileOrder(t *testing.T) {
	_, err := loadToy(
		strings.NewReplacer("neutral: 0", "neutral: false", "since:", "sincce:", "name: string", "name: strng").
			Replace(toyAPI),
		strings.NewReplacer("[opened]", "[opened, opened]", "[toy.size]", "[]").Replace(toyProfile))
	places := regexp.MustCompile(`(?m)^\S+:\d+`).FindAllString(fmt.Sprint(err), -1)
	want := []string{
		"toy/api.yaml:10", "toy/api.yaml:18", "toy/api.yaml:23", "toy/profiles/basic.yaml:3",
		"toy/profiles/basic.yaml:7",
	}
	if diff := cmp.Diff(want, places); diff != "" {
		t.Errorf("%s\n%v", diff, err)
	}
}

func TestAKeyStandsInOneFile(t *testing.T) {
	for text, want := range map[string]string{
		"events:\n  opened: {doc: Again.}\n": `toy/more.yaml:3: duplicate key "opened"; it is first at toy/api.yaml:20`,
		"upstream: 3.0.0\n":                  `toy/more.yaml:2: duplicate key "upstream"; another file sets it`,
	} {
		_, err := spec.Load(fstest.MapFS{
			"toy/api.yaml": {Data: []byte(toyAPI)}, "toy/more.yaml": {Data: []byte("version: 1\n" + text)},
		}, "toy")
		wantError(t, err, want)
	}
}

func TestLimits(t *testing.T) {
	bomb, indented, keys := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n", "", ""
	for i := 1; i < 100; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
		indented += strings.Repeat(" ", i) + "a:\n"
	}
	for i := range 600 {
		keys += fmt.Sprintf("key%d: 1\n", i)
	}
	for _, c := range []struct{ name, text, want string }{
		{"brackets", "doc: " + strings.Repeat("[", 10_000), "nested more than 64 levels deep"},
		{"dashes", "doc:\n" + strings.Repeat("- ", 10_000) + "x", "nested more than 64 levels deep"},
		{"indentation", "doc:\n" + indented, "nested more than 64 levels deep"},
		{"type", "types: {Deep: {doc: x, is: '" + strings.Repeat("(", 10_000) + "'}}", "cannot read the type"},
		{"alias bomb", bomb, "values once aliases are expanded"},
		{"alias of itself", "doc: &a [*a]", "no anchor &a comes before this alias"},
		{"bytes", "# " + strings.Repeat("x", 1<<20), "larger than 1 MiB"},
		{"entries", strings.Repeat("a:\n", 30_000), "more than 20000 keys and list items"},
		{"mistakes", keys, "stopped after 500 mistakes"},
		{"documents", "doc: a\n---\ndoc: b", "a second YAML document"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := loadToy("version: 1\n"+c.text, toyProfile)
			wantError(t, err, c.want)
		})
	}
}

func writeProfile(t *testing.T, dir, name, text string) string {
	t.Helper()
	file := filepath.Join(dir, name)
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return file
}

func mustLoadToy(t *testing.T) *spec.Spec {
	t.Helper()
	s, err := loadToy(toyAPI, toyProfile)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestProfilesAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(toyProfile)
	if err != nil {
		t.Fatal(err)
	}
	want := &api.Profile{
		Name: "basic", Dialect: "toy",
		Members:  map[string]api.Class{"toy.count": api.Supported, "toy.size": api.Unsupported},
		Events:   map[string]api.EventRule{"opened": {Capability: api.Notification}},
		Policies: map[string]string{}, Budgets: map[string]int{"load": 5000},
	}
	for name, text := range map[string]string{
		"clean": toyProfile, "BOM": "\ufeff" + toyProfile, "UTF-16": utf16,
		"CRLF":            strings.ReplaceAll(toyProfile, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(toyProfile, "\n", "\r"),
		"blank lines":     strings.ReplaceAll(toyProfile, "\n", "  \n\n"),
		"document marks":  "%YAML 1.2\n---\n" + toyProfile + "...\n",
		"no last newline": strings.TrimSpace(toyProfile),
	} {
		got, err := mustLoadToy(t).Profile(writeProfile(t, t.TempDir(), "mon profil é.yaml", text))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestAProfileExtendsAFileBesideIt(t *testing.T) {
	dir := t.TempDir()
	writeProfile(t, dir, "base.yaml", "version: 1\nname: base\nextends: basic\nbudgets: {load: none}")
	p, err := mustLoadToy(t).Profile(
		writeProfile(t, dir, "mine.yaml", "version: 1\nname: mine\nextends: base.yaml\nmembers: {context: [toy.size]}"))
	if err != nil {
		t.Fatal(err)
	}
	if p.Members["toy.size"] != api.OnContext || p.Members["toy.count"] != api.Supported || p.Budgets["load"] != 0 {
		t.Errorf("got %+v", p)
	}
}

func TestAProfileOutlivesItsRelease(t *testing.T) {
	text := strings.Replace(toyProfile, "  unsupported: [toy.size]\n", "", 1) + "upstream: 1.0.0\n"
	p, err := mustLoadToy(t).ReadProfile(writeProfile(t, t.TempDir(), "old.yaml", text))
	if err != nil {
		t.Fatal(err)
	}
	if p.Resolved.Members["toy.size"] != api.Unsupported || !cmp.Equal(p.Unlisted, []string{"toy.size"}) {
		t.Errorf("got %v, with %v unlisted", p.Resolved.Members, p.Unlisted)
	}
}

func TestInertExportsAreUpstreamsLessOurs(t *testing.T) {
	s, err := loadToy(toyAPI+"modules:\n  m: {doc: x, exports: [real, ours], own: [ours], inert: [listed, stub]}\n",
		toyProfile)
	if err != nil {
		t.Fatal(err)
	}
	got := s.InertExports("m", &spec.Inventory{
		Modules: map[string]map[string]string{"m": {"real": "function", "stub": "class", "Big": "class"}},
	})
	if diff := cmp.Diff([]string{"Big", "listed", "stub"}, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(toyAPI, toyProfile)
	f.Add("a: &a [*a, .nan, !!binary x]\n? [b]\n: <<", "- |\n x")
	f.Add(toyAPI+"modules: {m: ~}\nfolds: {f: ~}\npolicies: {p: ~}\nhostMethods: {h: ~}", toyProfile)
	f.Add(strings.NewReplacer(`"(what: string) => number"`, "[]", "type: Size", "type: {}", "name: string", "name: []").
		Replace(toyAPI), toyProfile)
	f.Fuzz(func(t *testing.T, api, profile string) {
		if _, err := loadToy(api, profile); err != nil && !strings.HasPrefix(err.Error(), "toy") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}

func FuzzTypeRoundTrip(f *testing.F) {
	for _, seed := range []string{
		"string", "('a' | B)[]", "(a?: Record<any>, b: () => void) => Promise<(() => void) | null>", "((",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var first, second spec.Type
		if first.UnmarshalText([]byte(text)) != nil {
			return
		}
		if err := second.UnmarshalText([]byte(first.String())); err != nil || !cmp.Equal(first, second) {
			t.Errorf("%q was written as %q, and read back as %q: %v", text, &first, &second, err)
		}
	})
}

func FuzzParseInventory(f *testing.F) {
	f.Add(
		[]byte(`{"format":1,"version":"1.0.0","types":{"A":{"fields":{"b":"string"}}},"events":{"e":{"payload":"A"}}}`))
	f.Add([]byte(`{"format":1,"version":"../x"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		inventory, err := spec.ParseInventory(data)
		if err == nil && (strings.Contains(inventory.Version, "/") || !fs.ValidPath(inventory.Version)) {
			t.Errorf("the version %q is no file name", inventory.Version)
		}
	})
}
