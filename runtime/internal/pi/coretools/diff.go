package coretools

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// DiffContext is how many unchanged lines are shown on each side of a change.
const DiffContext = 4

// Diff is every line of two texts, in the order in which a patch lists them.
type Diff struct {
	rows []row
	// digits is the width of the greatest line number.
	digits int
}

// row is a line with its ending. before and after count the lines of each text that precede it.
type row struct {
	mark          byte
	text          string
	before, after int
}

// Compare finds the lines that differ.
func Compare(before, after string) Diff {
	old, changed := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	d := Diff{digits: len(strconv.Itoa(max(strings.Count(before, "\n"), strings.Count(after, "\n")) + 1))}
	i, j := 0, 0
	for _, step := range append(lcs.DiffLines(old, changed), lcs.Diff{Start: len(old), End: len(old)}) {
		for ; i < step.Start; i, j = i+1, j+1 {
			d.rows = append(d.rows, row{' ', old[i], i, j})
		}
		for ; i < step.End; i++ {
			d.rows = append(d.rows, row{'-', old[i], i, j})
		}
		for ; j < step.ReplEnd; j++ {
			d.rows = append(d.rows, row{'+', changed[j], i, j})
		}
	}
	return d
}

// span is a range of rows.
type span struct{ start, end int }

func (d Diff) hunks(context int) []span {
	var hunks []span
	for i, r := range d.rows {
		if r.mark == ' ' {
			continue
		}
		around := span{max(i-context, 0), min(i+context+1, len(d.rows))}
		if last := len(hunks) - 1; last >= 0 && around.start <= hunks[last].end {
			hunks[last].end = around.end
		} else {
			hunks = append(hunks, around)
		}
	}
	return hunks
}

// Listing shows the changes with line numbers, and names the first changed line of the new text, or 0.
func (d Diff) Listing(context int) (listing string, firstChanged int) {
	var lines []string
	gap, shown := strings.Repeat(" ", d.digits+2)+"...", 0
	for _, hunk := range d.hunks(context) {
		if hunk.start > shown {
			lines = append(lines, gap)
		}
		for _, r := range d.rows[hunk.start:hunk.end] {
			number := r.before + 1
			if r.mark == '+' {
				number = r.after + 1
			}
			if r.mark != ' ' && firstChanged == 0 {
				firstChanged = r.after + 1
			}
			lines = append(lines, fmt.Sprintf("%c%*d %s", r.mark, d.digits, number, strings.TrimSuffix(r.text, "\n")))
		}
		shown = hunk.end
	}
	if shown > 0 && shown < len(d.rows) {
		lines = append(lines, gap)
	}
	return strings.Join(lines, "\n"), firstChanged
}

// Patch writes a unified diff.
func (d Diff) Patch(path string, context int) string {
	var patch strings.Builder
	fmt.Fprintf(&patch, "--- %s\n+++ %[1]s\n", path)
	for _, hunk := range d.hunks(context) {
		rows := d.rows[hunk.start:hunk.end]
		extent := func(preceding int, otherSide byte) string {
			count := len(slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.mark == otherSide }))
			return fmt.Sprintf("%d,%d", preceding+min(count, 1), count)
		}
		fmt.Fprintf(&patch, "@@ -%s +%s @@\n", extent(rows[0].before, '+'), extent(rows[0].after, '-'))
		for _, r := range rows {
			fmt.Fprintf(&patch, "%c%s", r.mark, r.text)
			if !strings.HasSuffix(r.text, "\n") {
				patch.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	return patch.String()
}
