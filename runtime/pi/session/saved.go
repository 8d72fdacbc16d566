package session

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/journal"
)

// Saved describes a session's file.
type Saved struct {
	File, ID, Cwd string
	// Provider and ModelID are its model binding, if it has one.
	Provider, ModelID string
}

// Find looks up a saved session by its id in dir, or by the path of its file.
func Find(dir, idOrFile string) (Saved, error) {
	file := idOrFile
	if filepath.Base(file) == file && !strings.HasSuffix(file, journal.Extension) {
		file = filepath.Join(dir, file+journal.Extension)
	}
	j, err := journal.Read(file)
	if err != nil {
		return Saved{}, err
	}
	binding := j.Last(entryModel)
	return Saved{
		File: file, ID: j.Header.Text("id"), Cwd: j.Header.Text("cwd"), Provider: binding.Text("provider"),
		ModelID: binding.Text("modelId"),
	}, nil
}

// Latest finds the session in dir that was last used, among those begun in the folder cwd.
func Latest(dir, cwd string) (Saved, error) {
	cwd, err := filepath.Abs(cwd)
	if err != nil {
		return Saved{}, err
	}
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return Saved{}, err
	}
	changed := map[string]time.Time{}
	var names []string
	for _, file := range files {
		if info, err := file.Info(); err == nil && strings.HasSuffix(file.Name(), journal.Extension) {
			changed[file.Name()], names = info.ModTime(), append(names, file.Name())
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(changed[b].Compare(changed[a]), cmp.Compare(b, a)) })
	for _, name := range names {
		// A damaged session is reported, since an older one is not what was asked for.
		file := filepath.Join(dir, name)
		header, err := journal.ReadHeader(file)
		if err == nil && header.Text("cwd") == "" {
			err = fmt.Errorf("the header of %s names no folder", file)
		}
		if err != nil {
			return Saved{}, fmt.Errorf(
				"the latest session may be a damaged one; repair or remove it, or name a session: %w", err)
		}
		if header.Text("cwd") == cwd {
			return Find(dir, file)
		}
	}
	return Saved{}, api.Errorf(api.NotFound, "no saved session was begun in %s", cwd)
}
