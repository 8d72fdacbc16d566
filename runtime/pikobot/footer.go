package pikobot

import (
	"strings"
	"sync"
	"unicode"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/units"
)

const (
	maxStatusKey     = 64
	maxStatusText    = 200
	maxStatusEntries = 100
)

// footer holds the status texts of modules. Keys are shared, and the last writer owns the entry.
// Its zero value is ready.
type footer struct {
	mu      sync.Mutex
	entries map[string]statusEntry
}

type statusEntry struct {
	module *module
	text   string
}

func (a adapter) SetStatus(key, text string) error {
	if checkLength("", key, maxStatusKey) != nil || strings.ContainsFunc(key, unicode.IsControl) {
		return nil // a footer is not worth failing for
	}
	// Masking comes first, since half a secret would not be recognised.
	words := strings.FieldsFunc(a.in.vault.Text(text), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	})
	f := &a.in.footer
	f.mu.Lock()
	defer f.mu.Unlock()
	f.set(a.module, a.in.vault.Text(key), units.Head(strings.Join(words, " "), maxStatusText))
	return nil
}

// set changes an entry, or removes it for empty text, and publishes the change. The caller holds mu.
func (f *footer) set(m *module, key, text string) {
	earlier, known := f.entries[key]
	switch {
	case text == "":
		delete(f.entries, key)
	case f.entries == nil:
		f.entries = map[string]statusEntry{key: {m, text}}
	case known || len(f.entries) < maxStatusEntries:
		f.entries[key] = statusEntry{m, text}
	default:
		return
	}
	if text != earlier.text {
		m.in.publish(nil, eventStatus, api.ObjectOf("key", key, "text", optional(text)))
	}
}

// clear removes a module's entries.
func (f *footer) clear(m *module) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for key, entry := range f.entries {
		if entry.module == m {
			f.set(m, key, "")
		}
	}
}

func (f *footer) texts() map[string]string {
	f.mu.Lock()
	defer f.mu.Unlock()
	texts := map[string]string{}
	for key, entry := range f.entries {
		texts[key] = entry.text
	}
	return texts
}
