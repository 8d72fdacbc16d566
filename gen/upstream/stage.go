package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/pikit-dev/pikit/runtime/files"
)

// tree holds a project's files by their slash-separated paths.
type tree map[string][]byte

func readTree(root string) (tree, error) {
	files, project := tree{}, os.DirFS(root)
	return files, fs.WalkDir(project, ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && foreign(entry) {
			return fs.SkipDir
		} else if err == nil && entry.Type().IsRegular() {
			files[file], err = fs.ReadFile(project, file)
		}
		return err
	})
}

// differs reports whether a file's presence or content is not the same in both trees.
func (t tree) differs(other tree, file string) bool {
	return (t[file] == nil) != (other[file] == nil) || !bytes.Equal(t[file], other[file])
}

// stage is a copy of the project. All work happens there, so the project
// changes only after the work has succeeded, however the process ends before.
type stage struct {
	root, dir string
	original  tree
}

func newStage(root, dir string) (*stage, error) {
	original, err := readTree(root)
	for file, data := range original {
		if err == nil {
			err = place(dir, file, data, func(target string) error { return os.WriteFile(target, data, 0o644) })
		}
	}
	return &stage{root, dir, original}, err
}

// place writes a file, or removes it when data is nil.
func place(root, file string, data []byte, write func(target string) error) error {
	target := filepath.Join(root, file)
	if data == nil {
		return os.Remove(target)
	} else if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return write(target)
}

func put(root, file string, data []byte) error {
	return place(root, file, data, func(target string) error { return files.Write(target, data, 0o644) })
}

func (st *stage) edit(file string, change func([]byte) ([]byte, error)) error {
	data, err := os.ReadFile(filepath.Join(st.dir, file))
	if err == nil {
		data, err = change(data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return os.WriteFile(filepath.Join(st.dir, file), data, 0o644)
}

func (st *stage) changes() (files []string, staged tree, err error) {
	staged, err = readTree(st.dir)
	return slices.DeleteFunc(keysOfBoth(st.original, staged), func(file string) bool {
		return !staged.differs(st.original, file)
	}), staged, err
}

// run returns a program's standard output, also when it fails.
func (st *stage) run(ctx context.Context, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Stderr = st.dir, &stderr
	output, err := command.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		err = fmt.Errorf("%w\n%s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	return output, err
}

// commit copies the changes to the project: all of them, or none.
func (st *stage) commit(files []string, staged tree) error {
	current, err := readTree(st.root)
	if err != nil {
		return err
	} else if i := slices.IndexFunc(files,
		func(file string) bool { return current.differs(st.original, file) }); i >= 0 {
		return fmt.Errorf("%s was edited in the meantime", files[i])
	}
	for i, file := range files {
		if err := put(st.root, file, staged[file]); err != nil {
			for _, written := range files[:i] {
				err = errors.Join(err, put(st.root, written, st.original[written]))
			}
			return err
		}
	}
	return nil
}
