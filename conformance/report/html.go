package report

import (
	"cmp"
	_ "embed" // for the page
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/conformance"
)

//go:embed matrix.html
var matrixPage string

// matrix has a column for each report, and a row for each case of any of them.
type matrix struct {
	Reports []*conformance.Report
	Areas   []*matrixArea
}

type matrixArea struct {
	Name string
	Rows []*matrixRow
	// Counts has the area's share of each report.
	Counts []conformance.Report
}

type matrixRow struct {
	Name, Rule string
	// Cells has nil where a report's profile does not select the case.
	Cells []*conformance.Result
}

// Troubled reports whether any runtime failed the case.
func (r *matrixRow) Troubled() bool {
	return slices.ContainsFunc(r.Cells, func(c *conformance.Result) bool { return c != nil && c.Failure != nil })
}

// Troubled reports whether any row is.
func (a *matrixArea) Troubled() bool { return slices.ContainsFunc(a.Rows, (*matrixRow).Troubled) }

func newMatrix(reports []*conformance.Report) matrix {
	m := matrix{Reports: reports}
	areas, rows := map[string]*matrixArea{}, map[string]*matrixRow{}
	for column, r := range reports {
		for _, c := range r.Cases {
			name := area(c.Name)
			if areas[name] == nil {
				areas[name] = &matrixArea{Name: name, Counts: make([]conformance.Report, len(reports))}
				m.Areas = append(m.Areas, areas[name])
			}
			if rows[c.Name] == nil {
				rows[c.Name] = &matrixRow{Name: c.Name, Rule: c.Rule, Cells: make([]*conformance.Result, len(reports))}
				areas[name].Rows = append(areas[name].Rows, rows[c.Name])
			}
			rows[c.Name].Cells[column] = &c
			areas[name].Counts[column].Add(c)
		}
	}
	slices.SortFunc(m.Areas, func(a, b *matrixArea) int { return cmp.Compare(a.Name, b.Name) })
	for _, a := range m.Areas {
		slices.SortFunc(a.Rows, func(a, b *matrixRow) int { return cmp.Compare(a.Name, b.Name) })
	}
	return m
}

func writeHTML(w io.Writer, reports []*conformance.Report) error {
	page, err := template.New("matrix").Funcs(template.FuncMap{
		"line": oneLine, "visible": visible, "scope": scope, "duration": duration, "headline": headline,
		"numbered": numbered,
		"lines":    func(text string) []string { return strings.Split(strings.TrimRight(visible(text), "\n"), "\n") },
		"starts":   strings.HasPrefix,
	}).Parse(matrixPage)
	if err != nil {
		return err
	}
	return page.Execute(w, newMatrix(reports))
}
