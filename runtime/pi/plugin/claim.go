package plugin

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/pikit-dev/pikit/api"
)

const importedPrefix = "imported."

// A claim is one process's right to change an imported plugin's folder: a
// locked file, made before the work and removed after it. The folder stays only
// if the index lists the plugin by then. So a claim that nobody holds tells the
// next command both that a process was killed and what to undo.
type claim struct {
	store *Store
	id    string
	lock  *flock.Flock
}

func isImportedID(id string) bool {
	slug, prefixed := strings.CutPrefix(id, importedPrefix)
	return prefixed && validID(slug)
}

func (s *Store) importedDir(id string) string {
	return s.path("plugins", "imported", strings.TrimPrefix(id, importedPrefix))
}

// claim needs the store's lock.
func (s *Store) claim(id string) (*claim, error) {
	c := &claim{s, id, flock.New(s.path("plugins", "pending", id+".lock"))}
	if err := os.MkdirAll(filepath.Dir(c.lock.Path()), 0o700); err != nil {
		return nil, err
	} else if held, err := c.lock.TryLock(); err != nil {
		return nil, err
	} else if !held {
		return nil, api.Errorf(api.Busy, "another command is working on the plugin %s", id)
	}
	return c, nil
}

// scratch makes a folder that goes with the claim. It is on the file system of the plugin's own.
func (c *claim) scratch(name string) (string, error) {
	dir := filepath.Join(c.workDir(), name)
	return dir, os.MkdirAll(dir, 0o700)
}

func (c *claim) workDir() string { return c.store.path("plugins", "pending", c.id+".work") }

// release ends a claim, which may be nil, also after ctx has ended.
func (c *claim) release(ctx context.Context) error {
	if c == nil {
		return nil
	}
	defer c.lock.Close()
	return c.store.locked(context.WithoutCancel(ctx), c.settle)
}

func (c *claim) settle(x *index) error {
	err := os.RemoveAll(c.workDir())
	if x.find(c.id) == nil {
		err = errors.Join(err, os.RemoveAll(c.store.importedDir(c.id)))
	}
	if err = errors.Join(err, c.lock.Close()); err != nil {
		return err
	}
	return os.Remove(c.lock.Path())
}

// sweep settles the claims of killed processes. What cannot be removed now is tried again next time.
func (s *Store) sweep(x *index) {
	pending, _ := os.ReadDir(s.path("plugins", "pending"))
	for _, entry := range pending {
		if id, isClaim := strings.CutSuffix(entry.Name(), ".lock"); isClaim && isImportedID(id) {
			if c, err := s.claim(id); err == nil {
				_ = c.settle(x)
			}
		}
	}
}

// isClaimed needs the store's lock.
func (s *Store) isClaimed(id string) bool { return exists(s.path("plugins", "pending", id+".lock")) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
