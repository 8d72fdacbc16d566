package upstream

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/pikit-dev/pikit/spec"
)

func briefs(findings []Finding) (all []string) {
	for _, f := range findings {
		all = append(all, fmt.Sprintf("%s %s:%d", f.Kind, f.Name, f.Line))
	}
	return all
}

func TestVerify(t *testing.T) {
	for name, c := range map[string]struct{ release, spec, want []string }{
		"agreement": {},
		"a renamed member": {
			release: []string{`{"run":`, `{"go":`}, want: []string{"extra toy.run:13", "missing toy.go:8"},
		},
		"a host's own member": {
			release: []string{`"ToyAPI": {"fields"`, `"ToyAPI": {}, "X": {"fields"`},
			spec:    []string{"doc: Runs.", "doc: Runs.\n        own: true"},
		},
		"an own member arrives": {
			spec: []string{"doc: Runs.", "doc: Runs.\n        own: true"}, want: []string{"extra toy.run:13"},
		},
		"another parameter": {
			release: []string{"(name: string", "(name: number"}, want: []string{"signature toy.run:13"},
		},
		"a further parameter": {
			release: []string{"Options)", "Options, more?: number)"}, want: []string{"signature toy.run:13"},
		},
		"a required parameter": {release: []string{"options?:", "options:"}, want: []string{"signature toy.run:13"}},
		"another result": {
			release: []string{"<number>", "<number | null>"}, want: []string{"signature toy.run:13"},
		},
		"not async": {
			release: []string{"Promise<number>", "number"}, want: []string{"signature toy.run:13"},
		},
		"string for literals": {release: []string{"(name: string", "(name: Mode"}},
		"a renamed event": {
			release: []string{`"opened": {`, `"began": {`}, want: []string{"extra opened:19", "missing began:19"},
		},
		"a renamed field": {
			release: []string{`"name": "string"`, `"title": "string"`},
			want:    []string{"extra opened.name:22", "missing opened.title:19"},
		},
		"a host's own field": {
			release: []string{`, "name": "string"`, ""},
			spec:    []string{"    result:", "    ownFields: [name]\n    result:"},
		},
		"another payload type": {
			release: []string{`"name": "string"`, `"name": "string[]"`}, want: []string{"signature opened.name:22"},
		},
		"a new result field": {
			release: []string{`{"cancel?"`, `{"why?": "string", "cancel?"`},
			want:    []string{"missing opened.result.why:19"},
		},
		"a result goes": {
			release: []string{`, "result": "Veto"`, ""}, want: []string{"extra opened.result:19"},
		},
		"a real export goes": {
			release: []string{`"define": "function", `, ""}, want: []string{"extra @toy/main#define:35"},
		},
		"a host's own export": {
			release: []string{`"define": "function", `, ""}, spec: []string{"[define]", "[define]\n    own: [define]"},
		},
		"a new module": {
			release: []string{`"modules": {`, `"modules": {"@toy/ui": {}, `}, want: []string{"missing @toy/ui:32"},
		},
		"a new context": {
			release: []string{`"Mode":`, `"Sub": {"extends": ["ToyAPI"], "fields": {"x": "string"}}, "Mode":`},
			want:    []string{"missing Sub:8"},
		},
		"another release": {release: []string{"1.0.0", "1.1.0"}, want: []string{"pin upstream:2", "pin host:1"}},
		"mixed packages": {
			release: []string{`"packages": {}`, `"packages": {"@toy/ui": "1.2.0"}`}, want: []string{"pin @toy/ui:2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			diff := cmp.Diff(c.want, briefs(Verify(toySpec(t, c.spec...), toyInventory(t, c.release...))))
			if diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestVerifyPins(t *testing.T) {
	project := toyProject()
	for file, text := range map[string]string{
		"a/package.json": "{\r\n\"devDependencies\": {\r\n\"@toy/ui\": \"^1.0.0\", " +
			"\"@toy/main\": \"*\"}}",
		"adapter/package-lock.json":     `{"packages": {"node_modules/@toy/main": {"version": "0.9.0"}}}`,
		"a/node_modules/x/package.json": `{"dependencies": {"@toy/main": "0.1.0"}}`,
	} {
		project[file] = &fstest.MapFile{Data: []byte(text)}
	}
	diff := cmp.Diff([]string{"pin @toy/ui:3", "pin @toy/main:0"},
		briefs(must(VerifyPins(project, toySpec(t), "1.0.0"))))
	if diff != "" {
		t.Error(diff)
	}
}

func TestTheProjectAgreesWithItsPinnedRelease(t *testing.T) {
	s := realSpec()
	for _, finding := range append(Verify(s, must(s.Inventory(s.Upstream))),
		must(VerifyPins(os.DirFS("../.."), s, s.Upstream))...) {
		t.Error(finding)
	}
}

func TestSinceIsTheFirstKnownRelease(t *testing.T) {
	s, since := realSpec(), map[string]string{}
	for i, release := range slices.Backward(s.Releases()) {
		inventory := must(s.Inventory(release))
		for _, name := range append(sortedKeys(inventoryScope(s, inventory).members(s)),
			sortedKeys(inventory.Events)...) {
			since[name] = map[bool]string{true: release}[i > 0]
		}
	}
	for _, m := range s.Members() {
		if m.Since != since[m.ID] {
			t.Errorf("%s: %s is since %q", m.Pos, m.ID, since[m.ID])
		}
	}
	for _, e := range s.Events {
		if e.Value.Since != since[e.Key] {
			t.Errorf("%s: %s is since %q", e.Pos, e.Key, since[e.Key])
		}
	}
}

func TestInventoriesAgreeWithTheSurface(t *testing.T) {
	for release := range strings.FieldsSeq("0.74.0 0.80.10 0.84.2 0.87.1 1.0.3 1.5.2 1.10.0") {
		inventory, want, got := must(realSpec().Inventory(release)), map[string][]string{}, map[string][]string{}
		for line := range strings.Lines(string(must(os.ReadFile("testdata/surface.txt")))) {
			if words := strings.Fields(line); words[0] != "#" && spec.CompareReleases(words[0], release) <= 0 {
				want[words[1]] = slices.Sorted(slices.Values(append(want[words[1]], words[2:]...)))
			}
		}
		for name := range want {
			got[name] = sortedKeys(scope{
				types: inventory.Types, owners: map[string]string{"ExtensionContext": "Context"},
			}.declared(name, map[string]bool{}))
		}
		got["events"] = sortedKeys(inventory.Events)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", release, diff)
		}
	}
}
