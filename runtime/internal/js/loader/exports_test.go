package loader

import (
	"path/filepath"
	"strings"
	"testing"
)

func FuzzExportsStayInTheirPackage(f *testing.F) {
	f.Add(`{"./*": {"node": ["./*"]}}`, "./../../resolve.go")
	f.Add(`{"./a*b": "./*", "./a*": null}`, "./ab")
	f.Add(`"../reference.mjs"`, ".")
	dir, _ := filepath.Abs("testdata/cases")
	f.Fuzz(func(t *testing.T, exports, subpath string) {
		file, _ := inExports(&manifest{dir: dir, Exports: []byte(exports)}, subpath, "importer", byImport)
		if file != "" && !strings.HasPrefix(file, dir) {
			t.Errorf("%s is outside the package", file)
		}
	})
}
