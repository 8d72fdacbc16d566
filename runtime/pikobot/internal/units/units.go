// Package units measures and cuts text in UTF-16 units, as JavaScript and the
// SDK's limits do.
package units

import "unicode/utf16"

// Len is JavaScript's text.length.
func Len(text string) (length int) {
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	return length
}

// Cut splits text after at most n units, and never inside a surrogate pair.
func Cut(text string, n int) (head, tail string) {
	for i, r := range text {
		n -= utf16.RuneLen(r)
		if n < 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

// Head is the first part of [Cut].
func Head(text string, n int) string {
	head, _ := Cut(text, n)
	return head
}
