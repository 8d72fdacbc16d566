// Package journal keeps a session's entries in a file, one JSON object a line
// after a header. The file only grows, so a kill can cost at most its last line.
package journal

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/pi/entries"
	"github.com/pikit-dev/pikit/runtime/internal/values/secret"
)

const (
	// version is that of pi's session files, whose entries extensions expect.
	version = 3
	// Extension ends the name of a session's file.
	Extension = ".jsonl"
	maxBytes  = 1 << 30
	// extensionsField lists the session's extensions. It rides on the first entry after each change,
	// and is taken off on reading, so that neither pi nor an extension meets an entry of ours.
	extensionsField = "pikitExtensions"
)

// Journal is not safe for concurrent use.
type Journal struct {
	entries.Log
	Header *api.Object
	// Path is "" for a session that is not saved.
	Path string
	// Extensions are the paths of those that the session had last.
	Extensions []string
	// DroppedLine is the number of a last line that was cut short and is left out, or 0.
	DroppedLine int

	savedExtensions []string
	lock            *flock.Flock
	file            *os.File
	// unsaved is written before the next entry.
	unsaved []byte
}

// New returns an empty journal, whose file is made in dir with its first entry.
func New(dir, cwd, parent string) *Journal {
	now := time.Now().UTC()
	id := now.Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
	j := &Journal{
		Header: api.ObjectOf("type", "session", "version", version, "id", id, "timestamp", now.Format(time.RFC3339),
			"cwd", cwd),
	}
	if parent != "" {
		j.Header.Set("parentSession", parent)
	}
	if dir != "" {
		j.Path, j.unsaved = filepath.Join(dir, id+Extension), []byte(j.Header.String()+"\n")
	}
	return j
}

// Read loads a journal without taking it.
func Read(path string) (*Journal, error) {
	j := &Journal{Path: path}
	_, err := j.read()
	return j, err
}

// ReadHeader reads only the first line of a file that is not blank.
func ReadHeader(path string) (*api.Object, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var head []byte
	for lines := bufio.NewScanner(file); lines.Scan() && len(bytes.TrimSpace(head)) == 0; {
		head = append(append(head, lines.Bytes()...), '\n')
	}
	j := &Journal{Path: path}
	_, err = j.parse(head)
	return j.Header, err
}

// Resume loads a journal to add to it. Only one process can.
func Resume(path string) (j *Journal, err error) {
	if _, err = Read(path); err != nil { // no lock is made beside a file that is no session
		return nil, err
	}
	j = &Journal{Path: path}
	if err = j.open(); err == nil {
		var whole int
		if whole, err = j.read(); err == nil {
			err = os.Truncate(path, int64(whole))
		}
	}
	if err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// read returns the length of the file without a last line that was cut short.
func (j *Journal) read() (whole int, err error) {
	if info, err := os.Stat(j.Path); errors.Is(err, os.ErrNotExist) {
		return 0, api.Errorf(api.NotFound, "there is no session %s", j.Path)
	} else if err == nil && (!info.Mode().IsRegular() || info.Size() > maxBytes) {
		return 0, api.Errorf(api.InvalidArgument, "%s is not a session's file of at most %d MiB", j.Path, maxBytes>>20)
	}
	data, err := os.ReadFile(j.Path)
	if err != nil {
		return 0, err
	}
	return j.parse(data)
}

func (j *Journal) parse(data []byte) (whole int, err error) {
	number, lineOf := 0, map[string]int{}
	for line := range bytes.Lines(data) {
		number++
		text, ended := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), bytes.HasSuffix(line, []byte("\n"))
		value, err := api.ParseJSON(text)
		entry, _ := value.(*api.Object)
		switch {
		case len(text) == 0:
		case err != nil && !ended && j.Header != nil:
			j.DroppedLine = number
			return whole, j.checkParents(lineOf)
		case j.Header == nil && (entry.Text("type") != "session" || entry.Text("id") == ""):
			return 0, api.Errorf(api.InvalidArgument, "%s:%d: this is not the header of a session", j.Path, number)
		case entry.Text("id") == "" || entry.Text("type") == "":
			return 0, api.Errorf(api.InvalidArgument, "%s:%d: this is not a line of a session", j.Path, number)
		case j.Header != nil:
			if listed := entry.Get(extensionsField); listed != nil {
				if err := api.Decode(listed, &j.Extensions); err != nil {
					return 0, api.Errorf(api.InvalidArgument, "%s:%d: %s: %v", j.Path, number, extensionsField, err)
				}
				j.savedExtensions = j.Extensions
				entry.Delete(extensionsField)
			}
			j.Add(entry)
			lineOf[entry.Text("id")] = number
		case entry.Get("version") != float64(version):
			return 0, api.Errorf(api.NotSupported, "%s has version %v, and this pikit reads only version %d", j.Path,
				entry.Get("version"), version)
		default:
			j.Header = entry
		}
		whole += len(line)
		if !ended {
			j.unsaved = []byte("\n")
		}
	}
	if j.Header == nil {
		return 0, api.Errorf(api.InvalidArgument, "%s is empty", j.Path)
	}
	return whole, j.checkParents(lineOf)
}

// checkParents finds a missing line, which would hide all that came before it.
func (j *Journal) checkParents(lineOf map[string]int) error {
	for _, entry := range j.All() {
		if parent := entry.Text("parentId"); parent != "" && j.Get(parent) == nil {
			return api.Errorf(api.InvalidArgument,
				"%s:%d: a line is missing: this entry follows %s, which is not in the file",
				j.Path, lineOf[entry.Text("id")], parent)
		}
	}
	return nil
}

func (j *Journal) open() (err error) {
	if err := os.MkdirAll(filepath.Dir(j.Path), 0o700); err != nil {
		return err
	}
	if j.lock == nil {
		j.lock = flock.New(j.Path + ".lock")
	}
	if held, err := j.lock.TryLock(); err != nil {
		return err
	} else if !held {
		return api.Errorf(api.Busy, "the session %s is open in another process", j.Path)
	}
	j.file, err = os.OpenFile(j.Path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	return err
}

// Save writes entries that are in the log. What a failure leaves unwritten goes out with the next.
func (j *Journal) Save(added ...*api.Object) error {
	if j.Path == "" {
		return nil
	}
	for _, entry := range added {
		entry = secret.Keys.Object(entry)
		if !slices.Equal(j.Extensions, j.savedExtensions) {
			entry, j.savedExtensions = entry.Clone().Set(extensionsField, api.MustEncode(j.Extensions)), j.Extensions
		}
		line, err := api.MarshalJSON(entry)
		if err != nil {
			return fmt.Errorf("cannot save the session: %w", err)
		}
		j.unsaved = append(append(j.unsaved, line...), '\n')
	}
	if j.file == nil {
		if err := j.open(); err != nil {
			return fmt.Errorf("cannot save the session: %w", err)
		}
	}
	written, err := j.file.Write(j.unsaved)
	j.unsaved = j.unsaved[written:]
	if err != nil {
		return fmt.Errorf("cannot save the session: %w", err)
	}
	return nil
}

// Last returns the latest entry of a type on the current branch, or nil.
func (j *Journal) Last(kind string) (last *api.Object) {
	for _, entry := range j.Branch(j.LeafID) {
		if entry.Text("type") == kind {
			last = entry
		}
	}
	return last
}

// IsAt reports whether path names the journal's file, which may not be written yet.
func (j *Journal) IsAt(path string) bool {
	own, _ := os.Stat(j.Path)
	other, _ := os.Stat(path)
	return j.Path != "" && j.Path == path || os.SameFile(own, other)
}

// Close flushes the file and gives it up.
func (j *Journal) Close() (err error) {
	if j.file != nil {
		err = errors.Join(j.file.Sync(), j.file.Close())
	}
	if j.lock != nil {
		err = errors.Join(err, j.lock.Close())
	}
	return err
}
