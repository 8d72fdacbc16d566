package plugin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/pi/plugin/internal/jsonfile"
	"github.com/pikit-dev/pikit/runtime/pi/plugin/internal/source"
)

const goodManifest = `{"id":"acme.git-helper","name":"Git helper","version":"1.0.0","main":"main.js",
"permissions":["agent.extension"],"contributes":{"agentExtensions":["src/index.ts"]}}`

func TestManifestValidation(t *testing.T) {
	for _, c := range [][3]string{
		{`["agent.extension"]`, `[]`, "need the permission agent.extension"},
		{`"src/index.ts"`, `"../index.ts"`, "must not contain .."},
		{`"src/index.ts"`, `"/src/index.ts"`, "is absolute"},
		{`"src/index.ts"`, `"C:\\index.ts"`, "is absolute"},
		{`"src/index.ts"`, `"src/index.cjs"`, "is not a .ts, .mts, .js or .mjs file"},
		{`"src/index.ts"`, `"src/index.d.ts"`, "is not a .ts"},
		{`"src/index.ts"`, `"src/gone.ts"`, "does not exist"},
		{`"src/index.ts"`, `"link.ts"`, "leads out of the plugin's folder"},
		{`"src/index.ts"`, `"src/index.ts","./src/index.ts"`, "listed twice"},
		{`"src/index.ts"`, strings.Repeat(`"a.ts",`, 8) + `"b.ts"`, "the limit is 8"},
		{
			`["src/index.ts"]`, `"src/index.ts"`,
			"manifest.json:2: contributes.agentExtensions has a JSON string where an array belongs",
		},
		{`]}}`, `],}}`, "manifest.json:2: this is not JSON"},
		{`]}}`, `],"skills":[{"path":"a.md"}]}}`, "skills need the permission agent.prompt.inject"},
		{`acme.git-helper`, `../up`, "id must be"},
		{`1.0.0`, `one`, "version must be"},
		{`{"id"`, `{"schemaVersion":2,"id"`, "reads only 1"},
	} {
		dir := tree{
			"p/manifest.json": strings.Replace(goodManifest, c[0], c[1], 1), "p/src/index.ts": "",
			"p/link.ts": "-> ../out.ts", "out.ts": "",
		}.write(t, "x")
		_, err := readManifest(filepath.Join(dir, "p"))
		if api.CodeOf(err) != api.InvalidArgument || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("want %q, got %v", c[2], err)
		}
	}
}

func FuzzManifest(f *testing.F) {
	f.Add([]byte(goodManifest))
	f.Fuzz(func(t *testing.T, data []byte) {
		var m Manifest
		if jsonfile.Parse("manifest.json", data, &m) != nil || m.problems() != nil {
			return
		}
		for _, entry := range m.Contributes.AgentExtensions {
			if !within("plugin", filepath.Join("plugin", must(source.Relative(entry)))) {
				t.Fatalf("%q was accepted", entry)
			}
		}
	})
}

func TestOnlyGrantedPluginsInScopeContribute(t *testing.T) {
	store, dir := newStore(t), tree{"manifest.json": goodManifest, "src/index.ts": ""}.write(t, "p")
	projects := tree{"app/sub/x": "", "apple/x": "", "alias": "-> app"}.write(t, "projects")
	count := func(project string) int {
		return len(must(store.Activate(filepath.Join(projects, project))).Extensions)
	}

	id := must(store.Install(t.Context(), dir, Consent{})).ID
	equal(t, 0, count("app"))
	log := string(must(os.ReadFile(store.path("logs", "plugin.log"))))
	if !strings.Contains(log, `"msg":"plugin.agentExtensions.skipped","plugin":"acme.git-helper"`) {
		t.Error(log)
	}
	must(store.SetProjects(t.Context(), id, []string{filepath.Join(projects, "alias")}))
	must(store.Install(t.Context(), dir, trusting))
	equal(t, []int{1, 1, 1, 0, 0}, []int{count("app"), count("app/sub"), count("alias"), count("apple"), count(".")})
	must(store.SetEnabled(t.Context(), id, false))
	equal(t, 0, count("app"))
	must(store.SetEnabled(t.Context(), id, true))

	setSource := func(source string) {
		must(store.update(t.Context(), id, "test", func(r *Record) error { r.Source = source; return nil }))
	}
	setSource("marketplace")
	equal(t, 0, count("app"))
	setSource(SourceDevelopment)
	must(0, os.WriteFile(filepath.Join(dir, "manifest.json"), []byte(strings.Replace(goodManifest, "acme", "other", 1)),
		0o644))
	active, err := store.Activate(filepath.Join(projects, "app"))
	damaged, _ := errors.AsType[*DamagedError](err)
	equal(t, []any{id, 0}, []any{damaged.Plugins[0].ID, len(active.Extensions)})

	must(0, store.Remove(t.Context(), id))
	equal(t, []string{"manifest.json", "src/index.ts"}, filesIn(dir))
}

func TestConcurrentChangesAreAllKept(t *testing.T) {
	store, dir := newStore(t), tree{"index.ts": ""}.write(t, "p")
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			own := must(Open(store.dir))
			if id := must(own.Import(t.Context(), dir, trusting, NPM{})).ID; i%2 == 0 {
				must(own.SetEnabled(t.Context(), id, false))
			} else {
				must(0, own.Remove(t.Context(), id))
			}
		})
	}
	group.Wait()
	plugins := must(store.List())
	for _, p := range plugins {
		equal(t, []any{false, nil}, []any{p.Enabled, p.Err})
	}
	equal(t, []int{4, 4 * 3}, []int{len(plugins), len(filesIn(store.path("plugins")))})
}

func TestAKilledCommandIsUndone(t *testing.T) {
	store, dir := newStore(t), tree{"index.ts": ""}.write(t, "p")
	kept := must(store.Import(t.Context(), dir, trusting, NPM{}))
	pkg := must(source.Examine(dir))
	// What a kill leaves at each stage: the lock is gone with its process, and the files are not.
	registered, claimed := must(store.claim(kept.ID)), must(store.claimFreeID(t.Context(), "p"))
	copying := must(store.claimFreeID(t.Context(), "p"))
	placed := must(store.claimFreeID(t.Context(), "p"))
	living := must(store.claimFreeID(t.Context(), "live"))
	must(0, errors.Join(pkg.CopyTo(t.Context(), must(copying.scratch("plugin"))), generate(t.Context(), placed, pkg),
		generate(t.Context(), living, pkg)))
	for _, killed := range []*claim{registered, claimed, copying, placed} {
		must(0, killed.lock.Close())
	}
	must(store.SetEnabled(t.Context(), kept.ID, true))
	equal(t, strings.Fields(`imported/live/main.cjs imported/live/manifest.json imported/live/src/index.ts
		imported/p/main.cjs imported/p/manifest.json imported/p/src/index.ts pending/imported.live.lock`),
		filesIn(store.path("plugins")))
	must(0, living.release(t.Context()))
}

func TestAnUnreadableIndexIsLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":2,"plugins":{}}`: "has version 2",
		"{\n\"version\":1,":          "plugins.json:2: this is not JSON",
		`{"version":1,"plugins":[{"id":"imported...","source":"imported"}]}`: "no valid id",
	} {
		store := must(Open(tree{"plugins.json": text}.write(t, "data")))
		_, err := store.Import(t.Context(), tree{"index.ts": ""}.write(t, "p"), trusting, NPM{})
		if !strings.Contains(fmt.Sprint(err), want) || string(must(os.ReadFile(store.path("plugins.json")))) != text {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
