package binding

import (
	"cmp"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/values/secret"
)

// Limits that keep a noisy extension from growing the ledger without end.
const (
	MaxRecords = 1000     // for each extension; more are counted under the member "…"
	MaxText    = 16 << 10 // bytes of a message or stack
)

// Ledger keeps one diagnostic for each extension, kind and member. It is safe
// for concurrent use, and its zero value is ready.
type Ledger struct {
	mu      sync.Mutex
	records []api.Diagnostic
	index   map[[3]string]int
	counts  map[string]int
}

// Add counts d. A repeat replaces the message and keeps the first stack.
func (l *Ledger) Add(d api.Diagnostic) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.index == nil {
		l.index, l.counts = map[[3]string]int{}, map[string]int{}
	}
	key := [3]string{d.ExtensionID, d.Kind, d.Member}
	if _, known := l.index[key]; !known && l.counts[d.ExtensionID] >= MaxRecords {
		d.Member, key[2] = "…", "…"
	}
	i, known := l.index[key]
	if !known {
		i = len(l.records)
		l.index[key] = i
		l.counts[d.ExtensionID]++
		l.records = append(l.records, api.Diagnostic{ExtensionID: d.ExtensionID, Kind: d.Kind, Member: d.Member})
	}
	record := &l.records[i]
	record.Count += max(d.Count, 1)
	record.Message = clip(secret.Keys.Text(d.Message))
	record.Stack = cmp.Or(record.Stack, clip(secret.Keys.Text(d.Stack)))
}

// List returns the records, oldest first. It is never nil.
func (l *Ledger) List() []api.Diagnostic {
	l.mu.Lock()
	defer l.mu.Unlock()
	return append([]api.Diagnostic{}, l.records...)
}

func clip(text string) string {
	if len(text) <= MaxText {
		return text
	}
	return strings.ToValidUTF8(text[:MaxText], "") + "…"
}
