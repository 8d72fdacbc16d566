package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/conformance"
)

// This file is the page's view by member and event.

type subjectGroup struct {
	Name string
	Rows []*subjectRow
}

// subjectRow is one member, event or policy, with a cell for each report.
type subjectRow struct {
	Name  string
	Cells []subjectCell
}

type subjectCell struct {
	// Deciding are the cases about the subject itself.
	Deciding []*cell
	// Using counts the other cases that use it, and Failing has those of them that failed.
	Using   conformance.Report
	Failing []*cell
}

// Troubled reports whether any runtime failed a case of the subject.
func (r *subjectRow) Troubled() bool {
	return slices.ContainsFunc(r.Cells, func(c subjectCell) bool {
		return len(c.Failing) > 0 || slices.ContainsFunc(c.Deciding, func(d *cell) bool { return d.Failure != nil })
	})
}

type subjectIndex struct {
	columns int
	rows    map[string]*subjectRow
}

func (s *subjectIndex) at(subject string, column int) *subjectCell {
	if s.rows == nil {
		s.rows = map[string]*subjectRow{}
	}
	if s.rows[subject] == nil {
		s.rows[subject] = &subjectRow{subject, make([]subjectCell, s.columns)}
	}
	return &s.rows[subject].Cells[column]
}

func (s *subjectIndex) add(column int, result *cell) {
	if result.About != "" {
		own := s.at(result.About, column)
		own.Deciding = append(own.Deciding, result)
	}
	for _, subject := range result.Covers {
		if subject == result.About {
			continue
		}
		used := s.at(subject, column)
		used.Using.Add(result.Result)
		if result.Failure != nil {
			used.Failing = append(used.Failing, result)
		}
	}
}

// groups tells a member by the dot in its name.
func (s *subjectIndex) groups() []*subjectGroup {
	events, members := &subjectGroup{Name: "Events and policies"}, &subjectGroup{Name: "Members"}
	for _, name := range slices.Sorted(maps.Keys(s.rows)) {
		group := events
		if strings.Contains(name, ".") {
			group = members
		}
		group.Rows = append(group.Rows, s.rows[name])
	}
	return slices.DeleteFunc([]*subjectGroup{events, members}, func(g *subjectGroup) bool { return g.Rows == nil })
}

// Shares says how many of the cases that use the subject passed.
func (c subjectCell) Shares() string { return proofs(&c.Using) }
