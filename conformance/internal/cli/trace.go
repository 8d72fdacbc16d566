package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/conformance/internal/peer"
	"github.com/pikit-dev/pikit/spec"
)

// entry is one thing that happened: an event, a note, a request to the model or a record for the client.
type entry struct {
	name string
	data api.Value
}

// toClient reports whether it came on standard output, and so has no fixed place among what the probe saw.
func (e entry) toClient() bool {
	return e.name == spec.LabelEnd || strings.HasPrefix(e.name, spec.LabelClient) || e.isUI()
}

func (e entry) isUI() bool { return strings.HasPrefix(e.name, spec.LabelUI) }

// label is the name, and what tells the entry from others of that name.
func (e entry) label() string {
	fields, _ := e.data.(*api.Object)
	detail, _ := e.data.(string)
	switch strings.TrimPrefix(e.name, spec.LabelClient) {
	case "message_start", "message_end":
		detail = fields.Object("message").Text("role")
	case "response":
		detail = fields.Text("command")
	case spec.LabelSee, spec.LabelHeld:
	default:
		detail = cmp.Or(fields.Object("assistantMessageEvent").Text("type"), fields.Text("toolCallId"))
	}
	return strings.TrimSpace(e.name + " " + detail)
}

func (e entry) is(label string) bool { return label == e.name || label == e.label() }

// trace is all that has happened in one case. The probe appends to a file, which is read before
// anything else is added. So a request to the model falls in its place among the events.
type trace struct {
	changed chan struct{}

	mu         sync.Mutex
	file       *os.File
	unfinished []byte
	size       int
	entries    []entry
	counts     map[string]int
	fault      *peer.Failure
}

func newTrace(path string) (*trace, error) {
	file, err := os.Create(path)
	return &trace{file: file, changed: make(chan struct{}, 1), counts: map[string]int{}}, err
}

func (t *trace) close() { _ = t.file.Close() }

func (t *trace) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.readNotes()
	t.size, t.entries, t.counts = 0, nil, map[string]int{}
}

func (t *trace) add(e entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.readNotes()
	t.keep(e)
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

func (t *trace) keep(e entry) {
	if len(t.entries) >= 2*peer.MostLines {
		t.fault = peer.Failf(peer.Flood, "more than %d things happened in one case", 2*peer.MostLines)
		return
	}
	t.entries = append(t.entries, e)
	t.counts[e.name]++
}

func (t *trace) readNotes() {
	if t.fault != nil {
		return
	}
	more, _ := io.ReadAll(io.LimitReader(t.file, int64(peer.MostBytes+1-t.size))) // notes that are lost fail the case
	if t.size += len(more); t.size > peer.MostBytes {
		t.fault = peer.Failf(peer.Flood, "the probe noted more than %d MiB in one case", peer.MostBytes>>20)
		return
	}
	t.unfinished = append(t.unfinished, more...)
	end := bytes.LastIndexByte(t.unfinished, '\n') + 1
	for line := range bytes.Lines(t.unfinished[:end]) {
		parsed, err := api.ParseJSON(line)
		if note, ok := parsed.(*api.Object); ok {
			t.keep(entry{note.Text("name"), note.Get("data")})
		} else {
			t.fault = peer.Failf(peer.Junk, "a note of the probe cannot be read (%v): %s", err, peer.Excerpt(line))
		}
	}
	t.unfinished = t.unfinished[end:]
}

// all returns the entries so far. They never change.
func (t *trace) all() ([]entry, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.readNotes()
	if t.fault != nil {
		return nil, t.fault
	}
	return slices.Clip(t.entries), nil
}

func (t *trace) count(name string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.counts[name]
}

func (t *trace) fired() map[string]bool {
	entries, _ := t.all()
	names := map[string]bool{}
	for _, e := range entries {
		names[e.name] = true
	}
	return names
}

// release lets the extensions that wait in held(name) go on.
func (t *trace) release(name string) error {
	return os.WriteFile(fmt.Sprintf("%s.%x", t.file.Name(), name), nil, 0o644)
}
