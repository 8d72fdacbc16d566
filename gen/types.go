package gen

import "github.com/pikit-dev/pikit/spec"

// typesFile writes a struct for each record, used or not, so that code which
// names one still builds when its member is demoted.
func typesFile(s *spec.Spec) ([]byte, error) {
	f := newGoFile(s)
	for _, d := range s.Types {
		if d.Value.Is == nil && d.Value.Go == "" {
			doc(f.Group, d.Key, d.Value.Doc)
			f.Type().Id(d.Key).Add(goStruct(s, d.Value.Fields))
		}
	}
	return render(f)
}
