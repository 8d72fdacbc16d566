package coretools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// change is an edit as the model gave it, and splice is where it applies.
type change struct{ old, replacement string }

type splice struct {
	edit, start, end int
	text             string
}

func toLF(text string) string { return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) }

// loosen removes what a model tends to misquote: typographic quotes and dashes,
// odd spaces and ligatures, and spaces at the ends of lines. Lines stay lines.
func loosen(text string) string {
	lines := strings.Split(norm.NFKC.String(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	var pairs []string
	for plain, typographic := range map[string]string{"'": "‘’‚‛", `"`: "“”„‟", "-": "‐‑‒–—―−"} {
		for _, r := range typographic {
			pairs = append(pairs, string(r), plain)
		}
	}
	return strings.NewReplacer(pairs...).Replace(strings.Join(lines, "\n"))
}

// locate finds each edit's one place in text, and returns them in the text's order.
func locate(text string, edits []change) ([]splice, error) {
	loose, searched := loosen(text), text
	inexact := slices.ContainsFunc(edits, func(e change) bool { return !strings.Contains(text, e.old) })
	if inexact {
		searched = loose
	}
	splices := make([]splice, len(edits))
	for i, e := range edits {
		old, looseOld := e.old, loosen(e.old)
		count := strings.Count(searched, old)
		if looseOld != "" {
			if count == 0 {
				old = looseOld
			}
			count = max(count, strings.Count(loose, looseOld))
		}
		if count == 0 {
			return nil, fmt.Errorf(
				"the oldText of edits[%d] is not in it; quote the file exactly, with its spaces and line breaks", i)
		} else if count > 1 {
			return nil, fmt.Errorf(
				"the oldText of edits[%d] is in it %d times; quote more of what surrounds the one you mean", i, count)
		}
		start := strings.Index(searched, old)
		splices[i] = splice{i, start, start + len(old), e.replacement}
	}
	slices.SortFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	for i := 1; i < len(splices); i++ {
		if splices[i].start < splices[i-1].end {
			return nil, fmt.Errorf("edits[%d] and edits[%d] overlap; make one edit of them", splices[i-1].edit,
				splices[i].edit)
		}
	}
	if inexact {
		return byWholeLines(text, loose, splices), nil
	}
	return splices, nil
}

// lineStarts gives the offset of each line, and then the length of the text.
func lineStarts(text string) []int {
	starts := []int{0}
	for line := range strings.SplitAfterSeq(text, "\n") {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return starts
}

// byWholeLines turns splices of the loosened text into splices of the real one.
// Offsets within a line do not carry over, so each line that is touched is replaced whole.
func byWholeLines(text, loose string, splices []splice) []splice {
	starts, looseStarts := lineStarts(text), lineStarts(loose)
	lineAt := func(offset int) int {
		after, _ := slices.BinarySearch(looseStarts, offset+1)
		return after - 1
	}
	var whole []splice
	for len(splices) > 0 {
		first := lineAt(splices[0].start)
		last := first
		var group []splice
		for ; len(splices) > 0 && lineAt(splices[0].start) <= last; splices = splices[1:] {
			s := splices[0]
			last = lineAt(s.end - 1)
			group = append(group, splice{s.edit, s.start - looseStarts[first], s.end - looseStarts[first], s.text})
		}
		whole = append(whole, splice{
			start: starts[first], end: starts[last+1],
			text: apply(loose[looseStarts[first]:looseStarts[last+1]], group),
		})
	}
	return whole
}

// withLineEndings moves splices of toLF(text) onto text. New line breaks are like that of the line on which they start.
func withLineEndings(text string, splices []splice) []splice {
	at, plainAt := 0, 0
	seek := func(offset int) int {
		for ; plainAt < offset; plainAt++ {
			at++
			if text[at-1] == '\r' && strings.HasPrefix(text[at:], "\n") {
				at++
			}
		}
		return at
	}
	moved := make([]splice, len(splices))
	for i, s := range splices {
		start := seek(s.start)
		moved[i] = splice{s.edit, start, seek(s.end), strings.ReplaceAll(s.text, "\n", lineEndingAt(text, start))}
	}
	return moved
}

// lineEndingAt takes, for a last line that has no ending, that of the line before.
func lineEndingAt(text string, offset int) string {
	at := strings.IndexAny(text[offset:], "\r\n") + offset
	if at < offset {
		at = strings.LastIndexAny(text, "\r\n")
	}
	switch {
	case at < 0:
		return "\n"
	case strings.HasPrefix(text[at:], "\r\n"), strings.HasSuffix(text[:at+1], "\r\n"):
		return "\r\n"
	}
	return text[at : at+1]
}

func apply(text string, splices []splice) string {
	var result strings.Builder
	copied := 0
	for _, s := range splices {
		result.WriteString(text[copied:s.start])
		result.WriteString(s.text)
		copied = s.end
	}
	return result.String() + text[copied:]
}
