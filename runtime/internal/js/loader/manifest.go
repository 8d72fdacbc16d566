package loader

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/pikit-dev/pikit/runtime/files"
)

const manifestName = "package.json"

// manifest is a package.json.
type manifest struct {
	dir string

	Name, Type, Main string
	// Exports and Imports stay raw, because the order of their keys matters.
	Exports, Imports json.RawMessage
	Dependencies     map[string]string
	Pi               struct{ Extensions []string }
}

// readManifest gives nil for a folder that has none. As in Node and pi, a field of the wrong type is ignored.
func readManifest(dir string) (*manifest, error) {
	file := filepath.Join(dir, manifestName)
	if !isFile(file) {
		return nil, nil
	}
	data, err := readText(file)
	if err != nil {
		return nil, err
	}
	m := &manifest{dir: dir}
	if err := jsonFault(file, data, json.Unmarshal(data, m)); err != nil {
		return nil, failure("ERR_INVALID_PACKAGE_CONFIG", "%v", err)
	}
	return m, nil
}

// CheckDeclarations finds a misspelt or mistyped key among those by which
// the package.json in dir, if there is one, declares extensions and skills.
func CheckDeclarations(dir string) error {
	file := filepath.Join(dir, manifestName)
	if !isFile(file) {
		return nil
	}
	data, _ := readText(file) // readManifest tells of a file that cannot be read
	var top, pi map[string]json.RawMessage
	_ = json.Unmarshal(data, &top)
	if _, dotted := top["pi.extensions"]; dotted {
		return fmt.Errorf(`%s: "pi.extensions" is written as {"pi": {"extensions": [...]}}`, file)
	}
	_ = json.Unmarshal(top["pi"], &pi) // another tool may use the key for something else
	for _, key := range slices.Sorted(maps.Keys(pi)) {
		if meant := Misspelt(key, "extensions", "skills"); meant != "" {
			return fmt.Errorf("%s: unknown key pi.%s; did you mean pi.%s?", file, key, meant)
		}
	}
	if declared := pi["extensions"]; declared != nil && json.Unmarshal(declared, new([]string)) != nil {
		return fmt.Errorf("%s: pi.extensions must be a list of paths", file)
	}
	return nil
}

// Misspelt returns the known key that key is a slip for, or "". Manifests may hold keys for
// other programs, so a key that is merely unknown is no mistake.
func Misspelt(key string, known ...string) string {
	if slices.Contains(known, key) {
		return ""
	}
	for _, candidate := range known {
		allowed := 1 + len(candidate)/6
		if levenshtein.ComputeDistance(strings.ToLower(key), strings.ToLower(candidate)) <= allowed {
			return candidate
		}
	}
	return ""
}

// jsonFault gives err with its file and line if it is a syntax error, and otherwise nil.
func jsonFault(file string, data []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: %w", file, 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	return nil
}

// maxFileSize is several times the largest bundles on npm.
const maxFileSize = 64 << 20

func readFile(file string) ([]byte, error) { return files.Read(file, maxFileSize) }
func readText(file string) ([]byte, error) { return files.ReadText(file, maxFileSize) }

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
