package plugin

import (
	_ "embed" // for the wrapper
	"os"
	"path/filepath"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/files"
	"github.com/pikit-dev/pikit/runtime/pi/plugin/internal/jsonfile"
)

// wrapper is an imported plugin's main module, which does nothing.
//
//go:embed js/main.cjs
var wrapper string

const (
	wrapperFile = "main.cjs"
	// Under this name, a package.json with "type": "module" makes the wrapper fail to load.
	oldWrapperFile = "main.js"
)

func isWrapper(path string) bool {
	text, err := jsonfile.ReadText(path, 4<<10)
	return err == nil && strings.ReplaceAll(string(text), "\r\n", "\n") == wrapper
}

// renameWrapper moves a generated main.js to main.cjs, and leaves any other
// alone. The manifest names a file that exists after each step.
func renameWrapper(dir string, m *Manifest) error {
	old, renamed := filepath.Join(dir, oldWrapperFile), filepath.Join(dir, wrapperFile)
	if m.Main != oldWrapperFile || !isWrapper(old) || exists(renamed) && !isWrapper(renamed) {
		return nil
	}
	var whole *api.Object // with the fields that Manifest lacks
	if err := jsonfile.Read(filepath.Join(dir, manifestFile), &whole); err != nil {
		return err
	} else if err := files.Write(renamed, []byte(wrapper), 0o644); err != nil {
		return err
	} else if err := jsonfile.Write(filepath.Join(dir, manifestFile), whole.Set("main", wrapperFile)); err != nil {
		return err
	}
	m.Main = wrapperFile
	return os.Remove(old)
}
