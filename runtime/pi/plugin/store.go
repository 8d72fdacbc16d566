// Package plugin keeps the plugins that bring extensions and skills to
// sessions: their manifests, grants and scopes, and the import of pi packages.
// It reads only the paths that it is given, and runs no plugin's code.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/files"
	"github.com/pikit-dev/pikit/runtime/pi/plugin/internal/jsonfile"
)

// Where a plugin came from. Modules run for no other source.
const (
	// SourceImported is a copy of a pi package, in a folder that the store owns.
	SourceImported = "imported"
	// SourceDevelopment is a plugin that is used where it lies.
	SourceDevelopment = "development"
)

const (
	storeVersion = 1
	lockLimit    = time.Minute
	lockRetry    = 10 * time.Millisecond
)

// Store is the plugins of one data directory. Any number of goroutines and
// processes may use it at once, and a process may be killed at any point.
type Store struct{ dir string }

// Open returns the store in dataDir. Nothing is created before the first change.
func Open(dataDir string) (*Store, error) {
	dir, err := filepath.Abs(dataDir)
	return &Store{dir: files.RealPath(dir)}, err
}

// Record is what the person decided about a plugin.
type Record struct {
	ID      string `json:"id"`
	Dir     string `json:"dir"`
	Source  string `json:"source"`
	Enabled bool   `json:"enabled"`
	// Grants are the permissions that the person agreed to.
	Grants []string `json:"grants"`
	// Projects limits the plugin to sessions in or below these folders. Empty is everywhere.
	Projects []string `json:"projects"`
	// Dependencies is how the last npm install of an imported plugin ended.
	Dependencies *Dependencies `json:"dependencies,omitzero"`
	// LastSession is what the last session that loaded the plugin's modules saw of them.
	LastSession *Status `json:"lastSession,omitzero"`
}

// index is plugins.json. It is replaced whole, so a reader needs no lock.
type index struct {
	Version int      `json:"version"`
	Plugins []Record `json:"plugins"`
}

func (x *index) find(id string) *Record {
	if i := slices.IndexFunc(x.Plugins, func(r Record) bool { return r.ID == id }); i >= 0 {
		return &x.Plugins[i]
	}
	return nil
}

func errNoPlugin(id string) error { return api.Errorf(api.NotFound, "there is no plugin %q", id) }

func (s *Store) path(elements ...string) string {
	return filepath.Join(append([]string{s.dir}, elements...)...)
}

func (s *Store) read() (*index, error) {
	x := &index{Version: storeVersion}
	if err := jsonfile.ReadVersioned(s.path("plugins.json"), storeVersion, x); err != nil {
		return nil, err
	}
	for i, r := range x.Plugins {
		if !validID(r.ID) || r.Source == SourceImported && !isImportedID(r.ID) {
			return nil, api.Errorf(api.InvalidArgument, "%s: plugin %d has no valid id", s.path("plugins.json"), i+1)
		} else if r.Source == SourceImported {
			// This keeps a data directory working after a move, and a removal inside it.
			x.Plugins[i].Dir = s.importedDir(r.ID)
		}
	}
	return x, nil
}

// locked runs use with the index, while no other change can begin. It first
// clears up after commands that were killed.
func (s *Store) locked(ctx context.Context, use func(*index) error) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, lockLimit)
	defer cancel()
	lock := flock.New(s.path("plugins.lock"))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	x, err := s.read()
	if err != nil {
		return err
	}
	s.sweep(x)
	return use(x)
}

// change is locked for a use that edits the index.
func (s *Store) change(ctx context.Context, edit func(*index) error) error {
	return s.locked(ctx, func(x *index) error {
		if err := edit(x); err != nil {
			return err
		}
		return jsonfile.Write(s.path("plugins.json"), x)
	})
}

// update changes one plugin's record, and audits that as event.
func (s *Store) update(ctx context.Context, id, event string, edit func(*Record) error) (Plugin, error) {
	if _, err := s.Get(id); err != nil {
		return Plugin{}, err
	}
	var edited Record
	err := s.change(ctx, func(x *index) error {
		r := x.find(id)
		if r == nil {
			return errNoPlugin(id)
		}
		r.LastSession = nil
		err := edit(r)
		edited = *r
		return err
	})
	if err != nil {
		return Plugin{}, err
	}
	s.audit(event, edited)
	return s.load(edited), nil
}

// SetEnabled switches a plugin on or off. Open sessions notice when their host reloads them.
func (s *Store) SetEnabled(ctx context.Context, id string, enabled bool) (Plugin, error) {
	event := "plugin.disabled"
	if enabled {
		event = "plugin.enabled"
	}
	return s.update(ctx, id, event, func(r *Record) error {
		r.Enabled = enabled
		return nil
	})
}

// SetProjects limits a plugin to some folders, or with none lifts the limit.
func (s *Store) SetProjects(ctx context.Context, id string, projects []string) (Plugin, error) {
	return s.update(ctx, id, "plugin.scoped", func(r *Record) (err error) {
		r.Projects, err = realFolders(projects)
		return err
	})
}

// SetGrants replaces the permissions that the person has agreed to.
func (s *Store) SetGrants(ctx context.Context, id string, grants []string) (Plugin, error) {
	return s.update(ctx, id, "plugin.granted", func(r *Record) error {
		r.Grants = grants
		return nil
	})
}

func realFolders(paths []string) (folders []string, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return nil, api.Errorf(api.InvalidArgument, "the project %s is not a folder", path)
		} else if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
		folders = append(folders, files.RealPath(path))
	}
	return folders, nil
}

// Remove forgets a plugin. It deletes an imported plugin's copy, and never a development plugin's folder.
func (s *Store) Remove(ctx context.Context, id string) (err error) {
	p, err := s.Get(id)
	if err != nil {
		return err
	}
	var held *claim
	defer func() { err = errors.Join(err, held.release(ctx)) }()
	err = s.change(ctx, func(x *index) (err error) {
		if r := x.find(id); r == nil {
			return errNoPlugin(id)
		} else if r.Source == SourceImported {
			held, err = s.claim(id)
		}
		x.Plugins = slices.DeleteFunc(x.Plugins, func(r Record) bool { return r.ID == id })
		return err
	})
	if err == nil {
		s.audit("plugin.removed", p.Record)
	}
	return err
}

// Audit returns a logger that appends JSON lines to logs/plugin.log.
func (s *Store) Audit() *slog.Logger {
	return slog.New(slog.NewJSONHandler(appender(s.path("logs", "plugin.log")), nil))
}

func (s *Store) audit(event string, r Record) {
	s.Audit().Info(event, "plugin", r.ID, "grants", r.Grants, "projects", r.Projects)
}

// appender opens its file for each line, so that several processes can share it.
type appender string

func (path appender) Write(line []byte) (int, error) {
	if err := os.MkdirAll(filepath.Dir(string(path)), 0o700); err != nil {
		return 0, err
	}
	file, err := os.OpenFile(string(path), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	n, err := file.Write(line)
	return n, errors.Join(err, file.Close())
}
