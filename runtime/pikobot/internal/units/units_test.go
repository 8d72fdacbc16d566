package units

import (
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func TestCutKeepsAllAndTakesAsMuchAsFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, n := rapid.StringOf(rapid.RuneFrom([]rune("aé😀"))).Draw(t, "text"), rapid.IntRange(0, 20).Draw(t, "n")
		head, tail := Cut(text, n)
		if want := len(utf16.Encode([]rune(text))); Len(text) != want {
			t.Fatalf("Len = %d, want %d", Len(text), want)
		} else if head+tail != text || Len(head) > n {
			t.Fatalf("Cut = %q, %q", head, tail)
		} else if tail != "" && Len(head+string([]rune(tail)[0])) <= n {
			t.Fatalf("Cut = %q, %q, and more would fit", head, tail)
		}
	})
}
