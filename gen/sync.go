package gen

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	disk "github.com/pikit-dev/pikit/runtime/files"
)

// Drift lists how a project differs from what would be generated for it.
type Drift struct {
	// Stale files are missing or out of date.
	Stale []string
	// Orphans say that they are generated, and no longer are.
	Orphans []string
}

var (
	outputFolders = []string{publicFolder, internalFolder, "docs", "fixtures", "spec/schema"}
	markedHead    = regexp.MustCompile(`\A[^\n]*(\n[^\n]*){0,3}` + marker)
)

// Compare finds the drift of a project, and changes nothing.
func (files Files) Compare(project fs.FS) (Drift, error) {
	var drift Drift
	for _, path := range sortedKeys(files) {
		current, err := fs.ReadFile(project, path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return drift, err
		}
		if !bytes.Equal(current, files[path]) {
			drift.Stale = append(drift.Stale, path)
		}
	}
	for _, folder := range outputFolders {
		err := fs.WalkDir(project, folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() || files[path] != nil {
				return err
			}
			content, err := fs.ReadFile(project, path)
			if markedHead.Match(content) {
				drift.Orphans = append(drift.Orphans, path)
			}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return drift, err
		}
	}
	return drift, nil
}

// Write brings the project at root up to date, and returns what had drifted.
func (files Files) Write(root string) (Drift, error) {
	drift, err := files.Compare(os.DirFS(root))
	if err != nil {
		return drift, err
	}
	for _, path := range drift.Stale {
		target := filepath.Join(root, path)
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return drift, err
		}
		if err := disk.Write(target, files[path], 0o644); err != nil {
			return drift, err
		}
	}
	for _, path := range drift.Orphans {
		if err := os.Remove(filepath.Join(root, path)); err != nil {
			return drift, err
		}
	}
	return drift, nil
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }
