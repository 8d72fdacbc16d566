package gen_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/pikit-dev/pikit/gen"
)

var project = os.DirFS("..")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestTheProjectIsUpToDate(t *testing.T) {
	if drift := must(must(gen.Generate(project)).Compare(project)); !cmp.Equal(drift, gen.Drift{}) {
		t.Errorf("run `go generate ./...`: %+v", drift)
	}
}

func TestOutputIsDeterministic(t *testing.T) {
	first := must(gen.Generate(project))
	for path, content := range must(gen.Generate(project)) {
		if !bytes.Equal(content, first[path]) {
			t.Errorf("%s differs between two runs", path)
		}
	}
}

func TestStaleAndOrphanedFiles(t *testing.T) {
	root, files := t.TempDir(), must(gen.Generate(project))
	must(files.Write(root))
	for path, content := range map[string][]byte{
		"api/pi/types.go":                []byte("package pi\n"),
		"api/pi/gone.go":                 files["api/pi/events.go"],
		"docs/reference/gone.md":         files["docs/reference/pi.md"],
		"fixtures/pi/generated/old.yaml": files["fixtures/pi/generated/events.yaml"],
		"spec/schema/gone.schema.json":   files["spec/schema/spec.schema.json"],
		"api/pi/written.go":              []byte("package pi\n"),
	} {
		must(0, os.WriteFile(filepath.Join(root, path), content, 0o644))
	}
	must(0, os.Remove(filepath.Join(root, "docs/reference/wire.md")))

	want := gen.Drift{
		Stale: []string{"api/pi/types.go", "docs/reference/wire.md"},
		Orphans: []string{
			"api/pi/gone.go", "docs/reference/gone.md", "fixtures/pi/generated/old.yaml",
			"spec/schema/gone.schema.json",
		},
	}
	if diff := cmp.Diff(want, must(files.Compare(os.DirFS(root)))); diff != "" {
		t.Error(diff)
	}
	must(files.Write(root))
	if drift := must(files.Compare(os.DirFS(root))); !cmp.Equal(drift, gen.Drift{}) {
		t.Errorf("after writing: %+v", drift)
	}
	if _, err := os.Stat(filepath.Join(root, "api/pi/written.go")); err != nil {
		t.Errorf("a file that is not generated was lost: %v", err)
	}
}

func TestSchemasAcceptOurFilesAndRefuseAnUnknownKey(t *testing.T) {
	files := must(gen.Generate(project))
	for name, pattern := range map[string]string{
		"spec": "spec/*/*.yaml", "profile": "spec/*/profiles/*.yaml", "case": "fixtures/*/*/*.yaml",
	} {
		compiler := jsonschema.NewCompiler()
		must(0, compiler.AddResource("schema.json",
			must(jsonschema.UnmarshalJSON(bytes.NewReader(files["spec/schema/"+name+".schema.json"])))))
		schema, paths := must(compiler.Compile("schema.json")), must(fs.Glob(project, pattern))
		if len(paths) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			var parsed any // yaml.YAMLToJSON would escape control characters as Go does
			must(0, yaml.Unmarshal(must(fs.ReadFile(project, path)), &parsed))
			document := must(jsonschema.UnmarshalJSON(bytes.NewReader(must(json.Marshal(parsed))))).(map[string]any)
			if err := schema.Validate(document); err != nil {
				t.Errorf("%s: %v", path, err)
			}
			document["unheardOf"] = true
			if schema.Validate(document) == nil {
				t.Errorf("the %s schema accepts an unknown key", name)
			}
		}
	}
}

// withEdits returns a go flag that builds the project as it would be with edits to its YAML,
// regenerated. Each edit is a path, the text to find, and the text to put in its place.
func withEdits(t *testing.T, edits ...[3]string) (overlayFlag string) {
	copied := fstest.MapFS{}
	must(0, fs.WalkDir(project, "spec", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			copied[path] = &fstest.MapFile{Data: must(fs.ReadFile(project, path))}
		}
		return err
	}))
	changed := gen.Files{}
	for _, edit := range edits {
		path := edit[0]
		changed[path] = bytes.Replace(copied[path].Data, []byte(edit[1]), []byte(edit[2]), 1)
		copied[path].Data = changed[path]
	}
	files := must(gen.Generate(copied))
	for _, path := range must(files.Compare(project)).Stale {
		changed[path] = files[path]
	}

	dir, replace := t.TempDir(), map[string]string{}
	must(changed.Write(dir))
	for path := range changed {
		replace[must(filepath.Abs(filepath.Join("..", path)))] = filepath.Join(dir, path)
	}
	overlay := filepath.Join(dir, "overlay.json")
	must(0, os.WriteFile(overlay, must(json.Marshal(map[string]any{"Replace": replace})), 0o644))
	return "-overlay=" + overlay
}

// withNewMember is withEdits for one more member. The desktop profile gives it the class.
func withNewMember(t *testing.T, class string) (overlayFlag string) {
	insert := func(path, after, text string) [3]string { return [3]string{path, after, after + text} }
	return withEdits(t,
		insert("spec/pi/api.yaml", "\n    members:\n",
			"      tally:\n        doc: Counts.\n        signature: '(what: string) => Promise<number>'\n"+
				"        neutral: 42\n"),
		insert("spec/pi/profiles/desktop.yaml", "\n  "+class+":\n", "    - pi.tally\n"),
		insert("spec/pi/profiles/headless.yaml", "\n  unsupported:\n", "    - pi.tally\n"),
		insert("spec/pi/profiles/upstream.yaml", "\n  supported:\n", "    - pi.tally\n"))
}

func TestARenamedPayloadFieldBreaksTheLoopsBuild(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the project")
	}
	renamed := withEdits(t, [3]string{"spec/pi/events.yaml", "      turnIndex:", "      turnNumber:"})
	output, err := exec.Command("go", "build", renamed, "../runtime/pi/session").CombinedOutput()
	if err == nil || !regexp.MustCompile(`session.turn\.go.*TurnIndex`).Match(output) {
		t.Errorf("got %v:\n%s", err, output)
	}
}

func TestANewUnsupportedMemberNeedsNoGo(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the project")
	}
	dir := t.TempDir()
	pikit, extension := filepath.Join(dir, "pikit.exe"), filepath.Join(dir, "tally.ts")
	if output, err := exec.Command("go", "build", withNewMember(t, "unsupported"), "-buildvcs=false", "-ldflags=-s",
		"-o", pikit, "../cmd/pikit").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	must(0, os.WriteFile(extension, []byte(
		`export default async (pi) => pi.registerCommand("got-" + await pi.tally("sheep"), { handler() {} });`), 0o644))
	run := func(into any, args ...string) {
		command := exec.Command(pikit, args...)
		command.Env = append(os.Environ(), "HOME="+dir, "XDG_CACHE_HOME="+dir)
		if output, err := command.Output(); err != nil || json.Unmarshal(output, into) != nil {
			t.Fatalf("pikit %v: %v\n%s", args, err, output)
		}
	}

	type named struct{ Name, Kind, Member, Status string }
	var inspected struct {
		Extensions []struct{ Commands, Diagnostics []named }
	}
	run(&inspected, "inspect", "--json", extension)
	got := slices.Concat(inspected.Extensions[0].Commands, inspected.Extensions[0].Diagnostics)
	if diff := cmp.Diff([]named{{Name: "got-42"}, {Kind: "unsupported_api", Member: "tally"}}, got); diff != "" {
		t.Errorf("the stub and its diagnostic:\n%s", diff)
	}
	var report struct{ Cases []named }
	run(&report, "conform", "--json", "--run", "pi.tally")
	ran := slices.DeleteFunc(report.Cases, func(c named) bool { return c.Status == "skipped" })
	want := []named{
		{Name: "members/pi.tally/exists", Status: "passed"}, {Name: "members/pi.tally/inert", Status: "passed"},
	}
	if diff := cmp.Diff(want, ran); diff != "" {
		t.Errorf("the fixture:\n%s", diff)
	}
}

func TestPromotingAMemberBreaksTheBuild(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the project")
	}
	output, err := exec.Command("go", "build", withNewMember(t, "supported"), "../runtime/pi").CombinedOutput()
	if err == nil || !strings.Contains(string(output), "missing method Tally") {
		t.Errorf("got %v:\n%s", err, output)
	}
}
