package termtext

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// The scripts of the package above hold these functions to pi's. Here are their invariants.
func FuzzWrapAndTruncate(f *testing.F) {
	for _, seed := range []string{
		"plain words, and more", "\x1b[1;38;5;20m日本語 👨‍👩‍👧\x1b[m\tx\r\ny", "\x1b]8;;u\alink text\x1b]8;;\a",
		"\x1b[38;2m\x1b[;m a",
	} {
		f.Add(seed, uint8(1))
	}
	f.Fuzz(func(t *testing.T, text string, extra uint8) {
		width := tabWidth + int(extra)
		lines, cut := Wrap(text, width), Truncate(text, width, "…")
		// What is added to a line could end a sequence that the text left open.
		if !utf8.ValidString(text) || strings.Contains(Strip(text), "\x1b") {
			return
		}
		if Width(cut) > width {
			t.Errorf("%q is wider than %d", cut, width)
		}
		for _, line := range lines {
			graphemes := 0
			for c := range cells(line) {
				graphemes += min(c.width, 1)
			}
			if Width(line) > width && graphemes > 1 {
				t.Errorf("%q is wider than %d", line, width)
			}
		}
	})
}

func BenchmarkWrap(b *testing.B) {
	text := strings.Repeat("some \x1b[1mstyled\x1b[0m words, 日本語 and 😀 ", 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Wrap(text, 80)
	}
}
