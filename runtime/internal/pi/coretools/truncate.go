package coretools

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/pikit-dev/pikit/api"
)

// How much a tool shows a model.
const (
	MaxLines = 2000
	MaxBytes = 50 << 10
	// MaxLineLength is for a line that grep matched, in UTF-16 units.
	MaxLineLength = 500
)

// Truncation is what is left of a text under two limits. It is pi's TruncationResult.
type Truncation struct {
	Content   string `json:"content"`
	Truncated bool   `json:"truncated"`
	// By is "lines", "bytes" or null.
	By                    api.Value `json:"truncatedBy"`
	TotalLines            int       `json:"totalLines"`
	TotalBytes            int       `json:"totalBytes"`
	OutputLines           int       `json:"outputLines"`
	OutputBytes           int       `json:"outputBytes"`
	LastLinePartial       bool      `json:"lastLinePartial"`
	FirstLineExceedsLimit bool      `json:"firstLineExceedsLimit"`
	MaxLines              int       `json:"maxLines"`
	MaxBytes              int       `json:"maxBytes"`
}

// countLines does not count the nothing that follows a final newline.
func countLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}

func measure(text string, maxLines, maxBytes int) Truncation {
	lines := countLines(text)
	t := Truncation{
		Content: text, By: api.Null, TotalLines: lines, TotalBytes: len(text), OutputLines: lines,
		OutputBytes: len(text),
		MaxLines:    maxLines, MaxBytes: maxBytes,
	}
	if lines > maxLines || len(text) > maxBytes {
		t.Content, t.Truncated, t.By, t.OutputLines, t.OutputBytes = "", true, "lines", 0, 0
	}
	return t
}

// Head keeps the first whole lines of text that fit.
func Head(text string, maxLines, maxBytes int) Truncation {
	t := measure(text, maxLines, maxBytes)
	if !t.Truncated {
		return t
	}
	next := 0
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		end := next + len(line)
		if end > maxBytes && (t.OutputLines < maxLines || next == 0) {
			t.By, t.FirstLineExceedsLimit = "bytes", next == 0
		}
		if end > maxBytes || t.OutputLines >= maxLines {
			break
		}
		t.OutputLines, t.OutputBytes, next = t.OutputLines+1, end, end+1
	}
	t.Content = text[:t.OutputBytes]
	return t
}

// Tail keeps the last whole lines of text that fit or, if those are all blank, the end of the line before them.
func Tail(text string, maxLines, maxBytes int) Truncation {
	t := measure(text, maxLines, maxBytes)
	if !t.Truncated {
		return t
	}
	text = strings.TrimSuffix(text, "\n")
	for end := len(text); end >= 0 && t.OutputLines < maxLines; {
		start := strings.LastIndexByte(text[:end], '\n') + 1
		if len(text)-start > maxBytes {
			t.By = "bytes"
			if strings.Trim(t.Content, "\n") == "" && len(text)-end < max(maxBytes, 1) {
				t.Content, t.LastLinePartial = lastBytes(text, maxBytes), true
				t.OutputLines++
			}
			break
		}
		t.Content, t.OutputLines, end = text[start:], t.OutputLines+1, start-1
	}
	t.OutputBytes = len(t.Content)
	if t.OutputLines >= maxLines {
		t.By = "lines"
	}
	return t
}

// lastBytes returns at most n bytes from the end of text, in whole characters.
func lastBytes(text string, n int) string {
	start := max(len(text)-max(n, 0), 0)
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return text[start:]
}

// ShortenLine cuts a line to limit UTF-16 units, and marks the cut.
func ShortenLine(line string, limit int) (shortened string, wasCut bool) {
	for i, r := range line {
		limit -= utf16.RuneLen(r)
		if limit < 0 {
			return line[:i] + "... [truncated]", true
		}
	}
	return line, false
}

// FormatSize writes a number of bytes as 12B, 1.5KB or 3.0MB.
func FormatSize(bytes float64) string {
	tenths := func(unit float64) float64 { return math.Round(bytes/unit*10) / 10 } // halves round up, as in JavaScript
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%vB", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%.1fKB", tenths(1<<10))
	}
	return fmt.Sprintf("%.1fMB", tenths(1<<20))
}
