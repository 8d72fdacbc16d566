package driver

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/spec"
)

// Write puts a case's files, and the helpers that they import, in dir.
func Write(dir string, c *spec.Case, helpers map[string][]byte) (err error) {
	write := func(name string, content []byte) {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644))
	}
	for name, content := range helpers {
		write(name, content)
	}
	for _, file := range c.Sources() {
		write(file.Key, []byte(file.Value))
	}
	return err
}

// writeFiles makes a case's folder, and returns its real path, as extension ids hold it.
func writeFiles(c *spec.Case, helpers map[string][]byte) (string, error) {
	dir, err := os.MkdirTemp("", "pikit-case-")
	if err != nil {
		return "", err
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return dir, Write(dir, c, helpers)
}

// places returns what puts real folders in the place of $dir and $here, and what takes them out again.
func places(dir, here string) (expand, shorten *strings.Replacer) {
	words := [][2]string{
		{"$dir/", dir + string(filepath.Separator)}, {"$dir", dir}, {"$encodedDir", api.EncodeURIComponent(dir)},
	}
	if here != "" {
		words = append(words, [2]string{"$here/", here + string(filepath.Separator)}, [2]string{"$here", here})
	}
	var forth, back []string
	for _, word := range words {
		forth, back = append(forth, word[0], word[1]), append(back, word[1], word[0])
	}
	return strings.NewReplacer(forth...), strings.NewReplacer(back...)
}
