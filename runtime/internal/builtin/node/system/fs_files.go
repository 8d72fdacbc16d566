package system

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

// maxFileSize is the most that readFile returns, as in Node.
const maxFileSize = 1<<31 - 1

// file is an open file. The standard streams are the null device, so that
// nothing reaches the host's own; what is written to them goes to the engine's output.
type file struct {
	*os.File
	appends, prints bool
}

// descriptors numbers the files that extensions have open. The numbers are not
// the system's, so a stale one cannot close or overwrite a file of the host.
type descriptors struct {
	resources *osio.Resources
	mu        sync.Mutex
	open      map[int]*file
	last      int
}

func descriptorsOf(e engine.Host) *descriptors {
	return engine.Local(e, func(e engine.Host) *descriptors {
		return &descriptors{resources: osio.ResourcesOf(e), open: map[int]*file{}, last: 2}
	})
}

func (d *descriptors) add(f *file) int {
	d.resources.Add(f)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.last++
	d.open[d.last] = f
	return d.last
}

func (d *descriptors) get(fd int) (*file, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if f := d.open[fd]; f != nil {
		return f, nil
	} else if fd < 0 || fd > 2 {
		return nil, syscall.EBADF
	}
	f, err := openStandard(fd)
	if err == nil {
		d.open[fd] = f
		d.resources.Add(f)
	}
	return f, err
}

func (d *descriptors) close(fd int) error {
	f, err := d.get(fd)
	if err != nil {
		return err
	}
	d.mu.Lock()
	delete(d.open, fd)
	d.mu.Unlock()
	return d.resources.Close(f)
}

func openStandard(fd int) (*file, error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	return &file{File: null, prints: fd > 0}, err
}

func openFile(path string, flags int, mode fs.FileMode) (*file, error) {
	switch filepath.Clean(path) {
	case "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0":
		return openStandard(0)
	case "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "/dev/stderr", "/dev/fd/2", "/proc/self/fd/2":
		return openStandard(1)
	}
	opened, err := os.OpenFile(path, flags, mode)
	return &file{File: opened, appends: flags&os.O_APPEND != 0}, err
}

// onFile makes an operation on the descriptor that is the first argument.
func onFile(syscall string, work func(*call, *file) (any, error)) operation {
	return func(c *call) (result any, err error) {
		f, err := c.descriptors.get(c.integer(0))
		if err == nil {
			result, err = work(c, f)
		}
		return result, failed(err, syscall)
	}
}

// onWholeFile makes an operation on a path, flags and a mode. A descriptor may replace the path.
func onWholeFile(work func(*call, *file) (any, error), syscall string) operation {
	return func(c *call) (any, error) {
		if _, isPath := c.args[0].(string); !isPath {
			f, err := c.descriptors.get(c.integer(0))
			if err != nil {
				return nil, failed(err, syscall)
			}
			return work(c, f)
		}
		f, err := openFile(c.path(0), c.integer(1), c.creationMode(2))
		if err != nil {
			return nil, failed(err, "open", c.text(0))
		}
		result, err := work(c, f)
		if closing := f.Close(); err == nil {
			err = failed(closing, "close")
		}
		return result, err
	}
}

func addFileOperations(to map[string]operation) {
	to["open"] = func(c *call) (any, error) {
		f, err := openFile(c.path(0), c.integer(1), c.creationMode(2))
		if err != nil {
			return nil, failed(err, "open", c.text(0))
		}
		return c.descriptors.add(f), nil
	}
	to["close"] = func(c *call) (any, error) { return nil, failed(c.descriptors.close(c.integer(0)), "close") }
	to["readFile"] = onWholeFile(readAll, "fstat")
	to["writeFile"] = onWholeFile(writeAll, "write")
	to["read"] = onFile("read", read)
	to["write"] = onFile("write", func(c *call, f *file) (any, error) {
		return c.write(f, c.bytes(1), int64(c.number(2)))
	})
	to["fstat"] = onFile("fstat", func(_ *call, f *file) (any, error) { return fstat(f.File) })
	to["fsync"] = onFile("fsync", func(_ *call, f *file) (any, error) { return nil, f.Sync() })
	to["ftruncate"] = onFile("ftruncate", func(c *call, f *file) (any, error) {
		return nil, f.Truncate(int64(c.number(1)))
	})
	to["fchmod"] = onFile("fchmod",
		changeMetadata(func(c *call, f *file) error { return f.Chmod(fileMode(c.integer(1))) }))
	to["fchown"] = onFile("fchown",
		changeMetadata(func(c *call, f *file) error { return f.Chown(c.integer(1), c.integer(2)) }))
	to["futime"] = onFile("futime",
		changeMetadata(func(c *call, f *file) error { return futimes(f.File, c.time(1), c.time(2)) }))
	to["copyfile"] = func(c *call) (any, error) {
		return nil, failed(c.copyFile(c.path(0), c.path(1), c.flag(2)), "copyfile", c.text(0), c.text(1))
	}
}

// changeMetadata spares the null device, which only stands in for a standard stream.
func changeMetadata(change func(*call, *file) error) func(*call, *file) (any, error) {
	return func(c *call, f *file) (any, error) {
		if f.Name() == os.DevNull {
			return nil, nil
		}
		return nil, change(c, f)
	}
}

func read(c *call, f *file) (any, error) {
	data := make([]byte, c.integer(1))
	var n int
	var err error
	if position := int64(c.number(2)); position < 0 {
		n, err = f.Read(data)
	} else {
		n, err = f.ReadAt(data, position)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

func (c *call) write(f *file, data []byte, position int64) (int, error) {
	switch {
	case f.prints:
		c.printed = append(c.printed, data...)
		return len(data), nil
	case position < 0 || f.appends:
		return f.Write(data)
	}
	return f.WriteAt(data, position)
}

func readAll(c *call, f *file) (any, error) {
	var content bytes.Buffer
	size := int64(0)
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		size = info.Size()
	}
	if size <= maxFileSize {
		content.Grow(int(size) + bytes.MinRead)
		var err error
		if size, err = content.ReadFrom(io.LimitReader(f, maxFileSize+1)); err != nil {
			return nil, failed(err, "read")
		}
	}
	if size > maxFileSize {
		tooLarge := api.Errorf("ERR_FS_FILE_TOO_LARGE", "File size (%d) is greater than 2 GiB", size)
		tooLarge.Name = "RangeError"
		return nil, tooLarge
	} else if c.flag(3) {
		return osio.Text(content.Bytes()), nil
	}
	return content.Bytes(), nil
}

func writeAll(c *call, f *file) (any, error) {
	if _, err := c.write(f, c.bytes(3), -1); err != nil {
		return nil, failed(err, "write")
	} else if c.flag(4) {
		return nil, failed(f.Sync(), "fsync")
	}
	return nil, nil
}

func (c *call) copyFile(from, to string, exclusive bool) (err error) {
	source, err := openFile(from, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	} else if info.IsDir() {
		return syscall.EISDIR
	}
	flags := os.O_WRONLY | os.O_CREATE
	if exclusive {
		flags |= os.O_EXCL
	}
	target, err := openFile(to, flags, info.Mode().Perm())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, target.Close()) }()
	if target.prints {
		c.printed, err = io.ReadAll(source)
		return err
	}
	existing, err := target.Stat()
	if err != nil || os.SameFile(info, existing) {
		return err
	}
	if existing.Mode().IsRegular() {
		if err := target.Truncate(0); err != nil {
			return err
		}
		_ = target.Chmod(info.Mode()) // some file systems keep no modes
	}
	_, err = io.Copy(target.File, source.File)
	return err
}
