// Package files has the one way in which pikit writes a file, and the one in which it reads one.
// It imports no other part of pikit, so that the generator, the kit and the runtime can share it.
package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Write gives a file new content, or fails and leaves the old content whole. A new file gets perm,
// less the umask. An existing one keeps its mode, its owner and its links.
//
// The new file is renamed into place, so that a reader or a crash meets one version or the other.
// A file that a rename would change in other ways, such as one with hard links, is overwritten.
func Write(path string, data []byte, perm fs.FileMode) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return replace(endOfLinks(path), data, draft{perm: perm})
	}
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() { // a device or a pipe has no content to keep
		return os.WriteFile(path, data, perm)
	}
	// A rename needs no right to the file itself, and must not get round a read-only mode.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	if isReplaceable(path, info) {
		err := replace(endOfLinks(path), data, draft{perm: 0o600, like: info})
		// These mean a folder or an owner that is not ours, or a file that is mounted by itself.
		if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EBUSY) && !errors.Is(err, syscall.EROFS) {
			return err
		}
	}
	return overwrite(path, data)
}

// SecretDraftSuffix ends the name of the file that a kill during [WriteSecret] can leave behind.
const SecretDraftSuffix = ".draft"

// WriteSecret is [Write] for a file that only its owner may read, and that has one writer at a time.
// Its draft always has the same name, so that copies of old secrets cannot pile up.
func WriteSecret(path string, data []byte) error {
	_ = os.Remove(path + SecretDraftSuffix) // if one stays, creating it fails
	if err := replace(path, data, draft{path: path + SecretDraftSuffix, perm: 0o600}); err != nil {
		return err
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = dir.Sync(), dir.Close() // not every system can sync a folder
	}
	return nil
}

// WriteCache is [Write] for a private file whose reader can tell if it is damaged. It does not wait for the disk.
func WriteCache(path string, data []byte) error {
	return replace(path, data, draft{perm: 0o600, unsynced: true})
}

// endOfLinks follows symbolic links, also to a file that does not exist yet.
func endOfLinks(path string) string {
	const maxLinks = 255
	for range maxLinks {
		folder, name := filepath.Split(path)
		if real, err := filepath.EvalSymlinks(folder + "."); err == nil {
			path = filepath.Join(real, name)
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Dir(path) + string(filepath.Separator) + target
		}
		path = target
	}
	return path
}

// draft describes the new file that is renamed into place.
type draft struct {
	path     string // empty for a random name
	perm     fs.FileMode
	like     fs.FileInfo // the file whose owner and mode it takes, if any
	unsynced bool
}

func replace(path string, data []byte, d draft) error {
	name := cmp.Or(d.path, filepath.Join(filepath.Dir(path), ".pikit-"+rand.Text()[:12]))
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, d.perm)
	if err != nil {
		return about(path, err)
	}
	_, err = file.Write(data)
	if err == nil && d.like != nil {
		err = errors.Join(keepOwner(file, d.like), file.Chmod(d.like.Mode()))
	}
	if err == nil && !d.unsynced {
		err = file.Sync()
	}
	err = errors.Join(err, file.Close())
	if err == nil {
		err = os.Rename(name, path)
	}
	if err != nil {
		_ = os.Remove(name) // the first error is the one to tell
	}
	return about(path, err)
}

// about names the file that was to be written, and not its draft.
func about(path string, err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return &fs.PathError{Op: "write", Path: path, Err: errno}
	}
	return err
}

// overwrite first writes what goes past the old end, so that a full disk shows before any old byte changes.
func overwrite(path string, data []byte) (err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	old := make([]byte, min(info.Size(), int64(len(data))))
	if _, err := io.ReadFull(file, old); err != nil {
		return err
	}
	if _, err := file.WriteAt(data[len(old):], int64(len(old))); err != nil {
		return errors.Join(err, file.Truncate(info.Size()))
	}
	if _, err := file.WriteAt(data[:len(old)], 0); err != nil {
		_, restoring := file.WriteAt(old, 0)
		return errors.Join(err, restoring, file.Truncate(info.Size()))
	}
	return errors.Join(file.Truncate(int64(len(data))), file.Sync())
}
