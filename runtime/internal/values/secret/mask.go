// Package secret keeps keys and tokens out of text that is shown or saved.
package secret

import (
	"encoding/base64"
	"errors"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/api"
)

const (
	// Placeholder stands where a secret was.
	Placeholder = "[secret]"
	// shortestMasked keeps a secret such as "1" from blotting out ordinary text.
	shortestMasked = 4
)

// Mask removes known secrets from text. Its zero value is ready, and it is safe for concurrent use.
type Mask struct {
	mu        sync.RWMutex
	spellings []string
}

// Hide masks secrets from now on: as they are, and as JSON, a URL, base64 or an error message would spell them.
func (m *Mask) Hide(secrets ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, secret := range secrets {
		if len(strings.TrimSpace(secret)) < shortestMasked {
			continue
		}
		asJSON, _ := api.MarshalJSON(secret) // a string always has a JSON form
		quoted, escaped := strconv.Quote(secret), url.QueryEscape(secret)
		for _, spelling := range []string{
			secret, strings.TrimSpace(secret), string(asJSON[1 : len(asJSON)-1]), quoted[1 : len(quoted)-1],
			escaped, api.EncodeURIComponent(secret), base64.RawStdEncoding.EncodeToString([]byte(secret)),
		} {
			if !slices.Contains(m.spellings, spelling) {
				m.spellings = append(m.spellings, spelling)
			}
		}
	}
}

// known returns the spellings to mask. They are only ever appended to, so the slice stays valid.
func (m *Mask) known() []string {
	m.mu.RLock()
	own := m.spellings
	m.mu.RUnlock()
	if m == Keys {
		return own
	}
	return slices.Concat(own, Keys.known())
}

// Text masks text. Secrets that overlap become one placeholder, so that no part of either is left.
func (m *Mask) Text(text string) string { return mask(text, m.known()) }

func mask(text string, spellings []string) string {
	var spans [][2]int
	for _, spelling := range spellings {
		for from := 0; ; from++ {
			i := strings.Index(text[from:], spelling)
			if i < 0 {
				break
			}
			from += i
			spans = append(spans, [2]int{from, from + len(spelling)})
		}
	}
	if spans == nil {
		return text
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	var masked strings.Builder
	end := 0
	for _, span := range spans {
		if span[0] >= end {
			masked.WriteString(text[end:span[0]] + Placeholder)
		}
		end = max(end, span[1])
	}
	return masked.String() + text[end:]
}

// Value returns v with its strings and keys masked. It changes nothing in v.
func (m *Mask) Value(v api.Value) api.Value {
	spellings := m.known()
	if len(spellings) == 0 {
		return v
	}
	masked := func(text string) string { return mask(text, spellings) }
	return api.MapText(v, masked, func(text string) api.Value { return masked(text) })
}

// Object is [Mask.Value] for an object, which may be nil.
func (m *Mask) Object(object *api.Object) *api.Object { return m.Value(object).(*api.Object) }

// Error returns err, or an error with the same code if err holds a secret.
func (m *Mask) Error(err error) error {
	if err == nil {
		return nil
	}
	original := api.Error{Message: err.Error()}
	if known, ok := errors.AsType[*api.Error](err); ok {
		original.Code, original.Name, original.Stack = known.Code, known.Name, known.Stack
	}
	masked := api.Error{
		Code: original.Code, Name: m.Text(original.Name), Message: m.Text(original.Message),
		Stack: m.Text(original.Stack),
	}
	if masked == original {
		return err
	}
	return &masked
}

// Writer masks each write to out.
func (m *Mask) Writer(out io.Writer) io.Writer { return maskedWriter{m, out} }

type maskedWriter struct {
	mask *Mask
	out  io.Writer
}

func (w maskedWriter) Write(data []byte) (int, error) {
	_, err := io.WriteString(w.out, w.mask.Text(string(data)))
	return len(data), err
}
