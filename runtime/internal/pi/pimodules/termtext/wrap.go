package termtext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Wrap breaks text into lines of at most width columns: at spaces, between CJK
// characters, and inside a word only if it is longer than a line. Styles and
// links carry on from one line to the next.
func Wrap(text string, width int) []string {
	var lines []string
	var carried style
	for line := range strings.SplitSeq(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		if resumed := carried.resume() + line; Width(line) <= width {
			lines = append(lines, resumed)
		} else {
			lines = append(lines, wrapLine(resumed, width)...)
		}
		carried.follow(line)
	}
	return lines
}

// token is a word, a CJK character or a run of spaces, with the escape sequences before it.
type token struct {
	text    string
	width   int
	isSpace bool
}

func isCJK(grapheme string) bool {
	r, _ := utf8.DecodeRuneInString(grapheme)
	return r >= 0x1100 &&
		(unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo) ||
			r >= 0x3001 && r <= 0x301F || r >= 0x3099 && r <= 0x30FC || r >= 0xFF61 && r <= 0xFF9F)
}

func tokens(line string) []token {
	var all []token
	var current token
	start, end, at, alone := 0, 0, 0, false
	for c := range cells(line) {
		at += len(c.text)
		if c.isEscape {
			continue
		}
		if end > start && (alone || isCJK(c.text) || current.isSpace != (c.text == " ")) {
			current.text = line[start:end]
			all, current, start = append(all, current), token{}, end
		}
		current.width, current.isSpace, alone, end = current.width+c.width, c.text == " ", isCJK(c.text), at
	}
	current.text = line[start:]
	return append(all, current)
}

type wrapper struct {
	lines  []string
	line   []byte
	used   int
	active style
}

func (w *wrapper) add(text string, width int) {
	w.line, w.used = append(w.line, text...), w.used+width
	w.active.follow(text)
}

func (w *wrapper) breakLine() {
	w.lines = append(w.lines, trimEnd(string(w.line))+w.active.suspend())
	w.line, w.used = append(w.line[:0], w.active.resume()...), 0
}

func wrapLine(line string, width int) []string {
	var w wrapper
	for _, t := range tokens(line) {
		switch {
		case w.used+t.width <= width:
			w.add(t.text, t.width)
		case t.isSpace: // the spaces at a break are dropped, but not their escape sequences
			w.line = []byte(trimEnd(string(w.line)))
			for c := range cells(t.text) {
				if c.isEscape {
					w.add(c.text, 0)
				}
			}
			if w.used > 0 || len(w.line) == 0 {
				w.breakLine()
			}
		default:
			if w.used > 0 || t.width > width && len(w.line) > 0 {
				w.breakLine()
			}
			for c := range cells(t.text) {
				if w.used > 0 && c.width > 0 && w.used+c.width > width {
					w.breakLine()
				}
				w.add(c.text, c.width)
			}
		}
	}
	if len(w.line) > 0 || len(w.lines) == 0 {
		w.lines = append(w.lines, trimEnd(string(w.line)))
	}
	return w.lines
}
