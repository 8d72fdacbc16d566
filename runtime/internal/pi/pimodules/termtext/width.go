// Package termtext measures, cuts and wraps text with terminal escape
// sequences in it, as pi-tui does.
package termtext

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

const (
	reset    = "\x1b[0m"
	tabWidth = 3
)

// cell is a grapheme or an escape sequence.
type cell struct {
	text     string
	width    int
	isEscape bool
}

// scanner finds escape sequences. It remembers which endings the text has run
// out of, so that many unended sequences do not each cost a search.
type scanner struct{ noControlEnd, noStringEnd bool }

// escapeLength measures the sequence that text starts with. Of the control
// sequences, pi knows only those that style, erase or place.
func (s *scanner) escapeLength(text string) int {
	switch {
	case len(text) < 2 || text[0] != '\x1b':
	case text[1] == '[' && !s.noControlEnd:
		end := strings.IndexAny(text, "mGKHJ")
		s.noControlEnd = end < 0
		return end + 1
	case (text[1] == ']' || text[1] == '_') && !s.noStringEnd:
		for i := 2; i < len(text); i++ {
			if text[i] == '\a' || text[i] == '\\' && text[i-1] == '\x1b' {
				return i + 1
			}
		}
		s.noStringEnd = true
	}
	return 0
}

func cells(text string) iter.Seq[cell] {
	return func(yield func(cell) bool) {
		var escapes scanner
		for text != "" {
			var c cell
			if length := escapes.escapeLength(text); length > 0 {
				c = cell{text[:length], 0, true}
			} else if text[0] >= ' ' && text[0] < 0x7f && (len(text) == 1 || text[1] < utf8.RuneSelf) {
				c = cell{text[:1], 1, false}
			} else {
				cluster, _, width, _ := uniseg.FirstGraphemeClusterInString(text, -1)
				c = cell{cluster, clusterWidth(cluster, width), false}
			}
			text = text[len(c.text):]
			if !yield(c) {
				return
			}
		}
	}
}

// clusterWidth corrects uniseg's width where pi counts otherwise.
func clusterWidth(cluster string, width int) int {
	first, _ := utf8.DecodeRuneInString(cluster)
	isSkinTone := func(r rune) bool { return r >= 0x1F3FB && r <= 0x1F3FF }
	switch {
	case first == '\t':
		return tabWidth
	case first == '⸺' || first == '⸻':
		return 1
	case strings.HasSuffix(cluster, "\ufe0f\u20e3"), strings.ContainsFunc(cluster, isSkinTone):
		return 2
	case first >= 0x1FA70 && first <= 0x1FAFF: // where emoji newer than uniseg's tables go
		return 2
	}
	return width + strings.Count(cluster, "ﾞ") + strings.Count(cluster, "ﾟ")
}

// Width counts the columns that text takes.
func Width(text string) (columns int) {
	for c := range cells(text) {
		columns += c.width
	}
	return columns
}

// Strip removes escape sequences.
func Strip(text string) string {
	var plain strings.Builder
	for c := range cells(text) {
		if !c.isEscape {
			plain.WriteString(c.text)
		}
	}
	return plain.String()
}

// fitting is the longest start of text that is at most width wide and ends in something visible.
func fitting(text string, width int) string {
	at, end := 0, 0
	for c := range cells(text) {
		width -= c.width
		if width < 0 {
			break
		}
		at += len(c.text)
		if !c.isEscape {
			end = at
		}
	}
	return text[:end]
}

// Truncate cuts text to width, the ellipsis included. A cut ends every style and link.
func Truncate(text string, width int, ellipsis string) string {
	switch room := width - Width(ellipsis); {
	case width <= 0:
		return ""
	case Width(text) <= width:
		return text
	case room <= 0:
		ellipsis = fitting(ellipsis, width)
		if ellipsis == "" {
			return ""
		}
		return reset + ellipsis + reset
	default:
		var active style
		kept := fitting(text, room)
		active.follow(kept)
		if ellipsis != "" {
			ellipsis += reset
		}
		return kept + active.closeLink() + reset + ellipsis
	}
}

// Slice returns the graphemes that start in a range of columns, after the escape
// sequences that precede them. If strict, they must end in it too.
func Slice(line string, start, length int, strict bool) string {
	var slice, earlier strings.Builder
	column, end := 0, start+length
	for c := range cells(line) {
		if column >= end || length <= 0 {
			break
		}
		if c.isEscape && column < start {
			earlier.WriteString(c.text)
		} else if column >= start && (!strict || column+c.width <= end) {
			slice.WriteString(earlier.String() + c.text)
			earlier.Reset()
		}
		column += c.width
	}
	return slice.String()
}

func trimEnd(text string) string { return strings.TrimRightFunc(text, unicode.IsSpace) }
