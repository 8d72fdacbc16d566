package plugin

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	disk "github.com/pikit-dev/pikit/runtime/files"

	"github.com/google/go-cmp/cmp"

	"github.com/pikit-dev/pikit/api"
)

type tree map[string]string

var trusting = Consent{Confirm: GrantAll}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// write makes the files under a new folder of that name. "-> x" is a link to x.
func (files tree) write(t *testing.T, name string) string {
	root := filepath.Join(t.TempDir(), name)
	for file, text := range files {
		path := filepath.Join(root, file)
		must(0, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(text, "-> "); !isLink {
			must(0, os.WriteFile(path, []byte(text), 0o644))
		} else if err := os.Symlink(target, path); err != nil {
			t.Skip(err)
		}
	}
	return disk.RealPath(root)
}

func filesIn(dir string) (files []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return nil
	})
	return files
}

func newStore(t *testing.T) *Store { return must(Open(filepath.Join(t.TempDir(), "dätä dir"))) }

func equal(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestImportCopiesAPackageWithoutItsSecrets(t *testing.T) {
	files := tree{
		"package.json": "\ufeff" +
			`{"name":"x","type":"module","workspaces":["a"],"pi":{"extensions":["./b.ts","a"]}}`,
		"package-lock.json": "{}", "b.ts": "", "a/index.js": "", "assets/é.txt": "", "keys.ts": "",
		"node_modules/x/index.js": "", "node_modules/.bin/x": "-> ../x/index.js", "a/node_modules/y.js": "",
		"deploy": "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n",
	}
	for secret := range strings.FieldsSeq(
		".git/config .hg/x .svn/x a/.SSH/x .aws/x .env .ENV.local .npmrc a/.netrc .pypirc .git-credentials " +
			"id_rsa.pub id_ed25519 a.pem a.KEY a.crt a.p12") {
		files[secret] = "secret"
	}
	p := must(newStore(t).Import(t.Context(), files.write(t, "node_modules/My Tools!"), trusting, NPM{}))
	equal(t, Manifest{
		SchemaVersion: 1, ID: "imported.my-tools", Name: "my-tools", Version: "0.0.0", Main: "main.cjs",
		Permissions: []string{"agent.extension"},
		Contributes: Contributions{AgentExtensions: []string{"src/b.ts", "src/a/index.js"}},
	}, p.Manifest)
	equal(t,
		strings.Fields("main.cjs manifest.json package-lock.json package.json src/a/index.js src/assets/é.txt "+
			"src/b.ts src/keys.ts src/package-lock.json src/package.json"), filesIn(p.Dir))
	equal(t, &Dependencies{State: "skipped", Reason: "no-dependencies"}, p.Dependencies)
	hoisted := string(must(os.ReadFile(filepath.Join(p.Dir, "package.json"))))
	if strings.Contains(hoisted, "workspaces") || !strings.Contains(hoisted, `"type": "module"`) {
		t.Error(hoisted)
	}
}

func TestRepeatedImportsAreSeparate(t *testing.T) {
	store, dir := newStore(t), tree{"Gate.v2.ts": "", "other.ts": "", "package.json": "{"}.write(t, "x")
	first := must(store.Import(t.Context(), filepath.Join(dir, "Gate.v2.ts"),
		Consent{Confirm: GrantAll, Projects: []string{dir}}, NPM{}))
	second := must(store.Import(t.Context(), filepath.Join(dir, "Gate.v2.ts"), Consent{}, NPM{}))
	equal(t, []any{"imported.gate-v2", "imported.gate-v2-3", 0, "no-package-json"},
		[]any{first.ID, second.ID, len(second.Grants) + len(second.Projects), second.Dependencies.Reason})
	equal(t, []string{"main.cjs", "manifest.json", "src/Gate.v2.ts"}, filesIn(second.Dir))
	equal(t, "imported.extension",
		must(store.Import(t.Context(), tree{"index.ts": ""}.write(t, "日本"), trusting, NPM{})).ID)
}

func TestSkillDiscovery(t *testing.T) {
	store := newStore(t)
	p := must(store.Import(t.Context(), tree{
		"package.json": `{"pi":{"extensions":[],"skills":["skills","./skills/top.md","own/","one.md"]}}`,
		"index.js":     "",
		"one.md":       "# First line\nmore",
		"own/SKILL.md": "\ufeff---\r\nname: mine\r\ndescription: >\r\n  Does\r\n  it\r\n---\r\nbody",
		"own/notes.md": "", "own/deep/SKILL.md": "",
		"skills/top.md": "---\nname: [\n---", "skills/a/SKILL.md": "A", "skills/a/more/SKILL.md": "",
		"skills/b/loose.md": "", "skills/b/c/SKILL.md": "C",
		"skills/.hidden/SKILL.md": "", "skills/.draft.md": "", "skills/node_modules/SKILL.md": "",
	}.write(t, "pack"), trusting, NPM{}))
	var want []SkillFile
	for _, path := range []string{
		"one.md", "own/SKILL.md", "skills/a/SKILL.md", "skills/b/c/SKILL.md", "skills/top.md",
	} {
		want = append(want, SkillFile{"src/" + path, fmt.Sprintf("skill-%x", sha256.Sum256([]byte(path)))[:22]})
	}
	equal(t, Contributions{Skills: want}, p.Manifest.Contributes)
	equal(t, []string{"agent.prompt.inject"}, p.Grants)
	equal(t, true, slices.Contains(filesIn(p.Dir), "src/index.js"))

	active := must(store.Activate("."))
	var described []string
	for _, skill := range active.Skills {
		described = append(described, skill.Name+": "+skill.Description)
	}
	equal(t, []any{[]string{"one: First line", "mine: Does it", "a: A", "c: C"}, 1, 0},
		[]any{described, len(active.Notices), len(active.Extensions)})
	must(store.SetGrants(t.Context(), p.ID, nil))
	equal(t, Activation{}, must(store.Activate(".")))
}

func FuzzSkill(f *testing.F) {
	f.Add("---\nname: !x a\ndescription: &d [b, {c: *d}]\n---\n# Title")
	f.Add("---\r\ndescription: |\r\n  a\r\n  b\r\n---")
	f.Fuzz(func(t *testing.T, text string) {
		skill, err := parseSkill("a.md", text)
		if err == nil && (skill.Name == "" || strings.Contains(skill.Description, "\n")) {
			t.Fatalf("%+v", skill)
		}
	})
}

func TestLimitsAreExact(t *testing.T) {
	for _, c := range []struct {
		declared, pattern string
		most              int
	}{
		{`{}`, "e%d.ts", 8},
		{`{"pi":{"skills":["s"]}}`, "s/%d.md", 32},
		{`{"pi":{"skills":["s","package.md"]}}`, "s/%d/x.txt", 255},
	} {
		for _, count := range []int{c.most, c.most + 1} {
			files := tree{"package.json": c.declared, "package.md": ""}
			for i := range count {
				files[fmt.Sprintf(c.pattern, i)] = ""
			}
			_, err := newStore(t).Import(t.Context(), files.write(t, "p"), trusting, NPM{})
			if refused := api.CodeOf(err) == api.InvalidArgument; refused != (count > c.most) {
				t.Errorf("%d of %s: %v", count, c.pattern, err)
			}
		}
	}
}

func TestAFailedCopyLeavesNothing(t *testing.T) {
	for name, sabotage := range map[string]func(dir string, cancel func()) error{
		"vanished": func(dir string, _ func()) error { return os.Remove(filepath.Join(dir, "z.txt")) },
		"linked": func(dir string, _ func()) error {
			return errors.Join(os.Remove(filepath.Join(dir, "z.txt")),
				os.Symlink("index.ts", filepath.Join(dir, "z.txt")))
		},
		"cancelled": func(_ string, cancel func()) error { cancel(); return nil },
	} {
		store, dir := newStore(t), tree{"index.ts": "", "z.txt": ""}.write(t, "p")
		ctx, cancel := context.WithCancel(t.Context())
		_, err := store.Import(ctx, dir,
			Consent{Confirm: func(Proposal) ([]string, error) { return nil, sabotage(dir, cancel) }}, NPM{})
		cancel()
		if left := filesIn(store.path("plugins")); err == nil || left != nil || len(must(store.List())) > 0 {
			t.Errorf("%s: %v, and %v is left", name, err, left)
		}
	}
}

func TestOldWrapperIsRenamed(t *testing.T) {
	for main, want := range map[string]string{
		wrapper: "main.cjs", wrapper + "setUp();\n": "main.js", "// Mine\nmodule.exports = {};\n": "main.js",
	} {
		store := newStore(t)
		before := must(store.Import(t.Context(), tree{"index.ts": ""}.write(t, "p"),
			Consent{Confirm: GrantAll, Projects: []string{"."}}, NPM{}))
		manifest := filepath.Join(before.Dir, "manifest.json")
		old := strings.Replace(string(must(os.ReadFile(manifest))), `"main.cjs"`, `"main.js", "extra": 1`, 1)
		must(0, errors.Join(os.WriteFile(manifest, []byte(old), 0o644),
			os.Remove(filepath.Join(before.Dir, "main.cjs")),
			os.WriteFile(filepath.Join(before.Dir, "main.js"), []byte(main), 0o644)))
		after := must(store.Get(before.ID))
		equal(t, before.Record, after.Record)
		equal(t, []any{want, want, []string{want, "manifest.json", "src/index.ts"}, true},
			[]any{
				after.Manifest.Main, must(readManifest(after.Dir)).Main, filesIn(after.Dir),
				strings.Contains(string(must(os.ReadFile(manifest))), `"extra": 1`),
			})
	}
}
