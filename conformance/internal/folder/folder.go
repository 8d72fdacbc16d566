// Package folder gives a case its files on disk, and the words that stand for their places.
package folder

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/spec"
)

// New makes a temporary folder, and returns its real path, as extension ids hold it.
func New() (string, error) {
	dir, err := os.MkdirTemp("", "pikit-case-")
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// Write puts a case's files, and the helpers that they import, in dir.
func Write(dir string, c *spec.Case, helpers map[string][]byte) (err error) {
	for name, content := range helpers {
		err = errors.Join(err, WriteFile(filepath.Join(dir, name), string(content)))
	}
	for _, file := range c.Sources() {
		err = errors.Join(err, WriteFile(filepath.Join(dir, file.Key), file.Value))
	}
	return err
}

// WriteFile writes a scratch file, and makes its folder.
func WriteFile(path, content string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
}

// Places returns what puts real places where words such as $dir stand, and what takes them out again.
// more holds further words, each followed by its place.
func Places(dir, here string, more ...string) (expand, shorten *strings.Replacer) {
	forth := []string{
		"$dir/", dir + string(filepath.Separator), "$dir", dir, "$encodedDir", api.EncodeURIComponent(dir),
	}
	forth = append(forth, more...)
	if here != "" {
		forth = append(forth, "$here/", here+string(filepath.Separator), "$here", here)
	}
	var back []string
	for i := 0; i < len(forth); i += 2 {
		back = append(back, forth[i+1], forth[i])
	}
	return strings.NewReplacer(forth...), strings.NewReplacer(back...)
}
