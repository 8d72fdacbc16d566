package gen

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/pikit-dev/pikit/spec"
)

// page builds a Markdown file.
type page struct{ bytes.Buffer }

func newPage(s *spec.Spec, title string) *page {
	p := &page{}
	fmt.Fprintf(p, "<!-- %s -->\n\n# %s\n", header(s), title)
	p.text(s.Doc)
	return p
}

func (p *page) text(text string) { fmt.Fprintf(p, "\n%s\n", text) }

func (p *page) table(columns ...string) {
	p.WriteString("\n")
	p.row(columns...)
	p.WriteString(strings.Repeat("|---", len(columns)) + "|\n")
}

func (p *page) row(cells ...string) {
	for _, cell := range cells {
		p.WriteString("| " + strings.NewReplacer("|", `\|`, "\n", " ").Replace(strings.TrimSpace(cell)) + " ")
	}
	p.WriteString("|\n")
}

func (p *page) fields(fields spec.Map[*spec.Field]) {
	if len(fields) > 0 {
		p.table("Field", "Type", "Meaning")
	}
	for _, f := range fields {
		p.row(code(f.Key), code(f.Value.Type.String()), f.Value.Doc)
	}
}

func (p *page) types(s *spec.Spec) {
	p.text("## Types")
	for _, d := range s.Types {
		p.text("### " + d.Key)
		p.text(d.Value.Doc)
		if d.Value.Is != nil {
			p.text(code(d.Value.Is.String()))
		}
		p.fields(d.Value.Fields)
	}
}

func code(text string) string { return "`" + text + "`" }

// wirePage is the reference of the wire's methods.
func wirePage(s *spec.Spec) ([]byte, error) {
	p := newPage(s, "Wire methods")
	for i, methods := range []spec.Map[*spec.Method]{s.RuntimeMethods, s.HostMethods} {
		p.text([]string{"## From the host to the runtime", "## From the runtime to the host"}[i])
		for _, m := range methods {
			p.text("### " + m.Key)
			p.text(m.Value.Doc)
			p.names("Served by", m.Value.ServedBy)
			p.fields(m.Value.Params)
			if m.Value.Result != nil {
				p.text("Result: " + code(m.Value.Result.String()))
			}
		}
	}
	p.types(s)
	return p.Bytes(), nil
}
