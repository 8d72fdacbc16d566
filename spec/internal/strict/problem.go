// Package strict reads YAML into Go structs and reports every mistake at once,
// each with its file, line and, where one is near, the name that was meant.
package strict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Pos is a place in a file.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Problem is one mistake.
type Problem struct {
	Pos     Pos
	Message string
}

// Problems collects mistakes. As an error, it prints one a line.
type Problems []Problem

// MaxProblems is more than anyone reads. Past it, a file is not a slip but the wrong file.
const MaxProblems = 500

// longestMessage keeps a huge name or value from flooding the report.
const longestMessage = 600

func (ps Problems) full() bool { return len(ps) >= MaxProblems }

// Add records a mistake, unless it is recorded already.
func (ps *Problems) Add(at Pos, format string, args ...any) {
	if ps.full() {
		return
	}
	if p := (Problem{at, fmt.Sprintf("%.*s", longestMessage, fmt.Sprintf(format, args...))}); !slices.Contains(*ps, p) {
		*ps = append(*ps, p)
	}
}

// Unknown records that name is not one of the known things of its kind.
func (ps *Problems) Unknown(at Pos, kind, name string, known []string) {
	if !ps.full() {
		ps.Add(at, "unknown %s %q%s", kind, name, Suggest(name, known))
	}
}

// Err returns the problems in file order, or nil when there are none.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	slices.SortStableFunc(ps, func(a, b Problem) int {
		return cmp.Or(strings.Compare(a.Pos.File, b.Pos.File), a.Pos.Line-b.Pos.Line)
	})
	return ps
}

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Pos.String() + ": " + p.Message
	}
	if ps.full() {
		lines = append(lines, fmt.Sprintf("stopped after %d mistakes", MaxProblems))
	}
	return strings.Join(lines, "\n")
}

// mostListed is how many choices still make a readable hint.
const mostListed = 12

// Suggest returns a hint to append to a message about a wrong name.
func Suggest(name string, known []string) string {
	best, nearest := "", len(name)/3+2
	for _, candidate := range known {
		if len(name) > 2*len(candidate)+2 {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if strings.HasSuffix(candidate, "."+name) {
			distance = 1
		}
		if distance < nearest {
			best, nearest = candidate, distance
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("; did you mean %q?", best)
	case len(known) > 0 && len(known) <= mostListed:
		return "; use one of " + strings.Join(known, ", ")
	}
	return ""
}
