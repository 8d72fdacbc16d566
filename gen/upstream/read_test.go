package upstream

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

func need(t *testing.T, variable string) string {
	t.Helper()
	if os.Getenv(variable) == "" {
		t.Skip("set " + variable)
	}
	return os.Getenv(variable)
}

const toyInventoryFile = `{
 "format": 1,
 "version": "2.0.0",
 "packages": {
  "@toy/main": "2.0.0"
 },
 "breakingNotes": ["2.0.0"],
 "events": {
  "a": {"payload":"a_payload"},
  "b": {"payload":"a_payload"},
  "opened": {"payload":"Opened","result":"opened_result"}
 },
 "types": {
  "Base": {"fields":{"name":"string"}},
  "FromFile": {"extends":["Base"],"fields":{"path?":"string"}},
  "Opened": {"is":"Base | FromFile"},
  "Renamed": {"fields":{"on":"(event: string, handler: function) => () => void","run":"((name: string) => Promise<number>) | ((names: string[], quiet?: boolean) => Promise<number>)"}},
  "ToyAPI": {"is":"Renamed"},
  "a_payload": {"fields":{"type":"string"}},
  "opened_result": {"fields":{"cancel?":"boolean"}}
 },
 "modules": {
  "@toy/main": {"Store":"class","define":"function"},
  "@toy/ui": {"VERSION":"value","make":"function"}
 }
}
`

func TestReadAFolderAndATarball(t *testing.T) {
	need(t, "PIKIT_NODE")
	dir, packed := filepath.Join(t.TempDir(), "à part"), fstest.MapFS{}
	for _, file := range must(txtar.ParseFile("testdata/release.txtar")).Files {
		must(0, put(dir, file.Name, file.Data))
		packed["package/"+filepath.Base(file.Name)] = &fstest.MapFile{Data: file.Data, Mode: 0o644}
	}
	tarball := must(os.Create(filepath.Join(dir, "main.tgz")))
	zipped := gzip.NewWriter(tarball)
	archive := tar.NewWriter(zipped)
	must(0, archive.AddFS(packed))
	for _, layer := range []io.Closer{archive, zipped, tarball} {
		must(0, layer.Close())
	}
	for _, source := range []string{installed(dir, "@toy/main"), tarball.Name()} {
		diff := cmp.Diff(toyInventoryFile,
			string(must(Marshal(must(Read(t.Context(), toySpec(t), source, io.Discard))))))
		if diff != "" {
			t.Errorf("%s:\n%s", source, diff)
		}
	}

	must(0, os.Remove(filepath.Join(installed(dir, "@toy/main"), "events.d.ts")))
	_, err := Read(t.Context(), toySpec(t), dir, io.Discard)
	if err == nil || !strings.Contains(err.Error(), "found no type declarations for ./events.js") {
		t.Errorf("with a file missing: %v", err)
	}
}

func TestThePinnedInventoryIsRealPi(t *testing.T) {
	node, folder, s := need(t, "PIKIT_NODE"), need(t, "PIKIT_PI"), realSpec()
	pinned := must(s.Inventory(s.Upstream))
	diff := cmp.Diff(string(must(Marshal(pinned))),
		string(must(Marshal(must(Read(t.Context(), s, folder, io.Discard))))))
	if diff != "" {
		t.Error(diff)
	}
	var loaded map[string][]string
	must(0, json.Unmarshal(must(exec.Command(node, "testdata/exports.mjs", installed(folder, s.Package)).Output()),
		&loaded))
	for specifier, exports := range pinned.Modules {
		if want := slices.Sorted(slices.Values(loaded[specifier])); !cmp.Equal(want, sortedKeys(exports)) {
			t.Errorf("%s:\n%s", specifier, cmp.Diff(want, sortedKeys(exports)))
		}
	}
}
