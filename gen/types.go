package gen

import (
	"slices"

	"github.com/pikit-dev/pikit/spec"
)

// typesFile writes a struct for each record that the other Go files mention.
func typesFile(s *spec.Spec) ([]byte, error) {
	used := usage{s, map[string]bool{}}
	for _, m := range s.Members() {
		if adapted(s, m) {
			used.add(m.Result())
			for _, p := range params(m) {
				used.add(p.Type)
			}
		}
	}
	for _, e := range s.Events {
		used.addFields(e.Value.Payload)
		used.add(foldedType(e.Value))
	}
	for _, m := range slices.Concat(s.RuntimeMethods, s.HostMethods) {
		used.addFields(m.Value.Params)
		used.add(m.Value.Result)
	}
	f := newGoFile(s)
	for _, d := range s.Types {
		if used.names[d.Key] && d.Value.Is == nil && d.Value.Go == "" {
			doc(f.Group, d.Key, d.Value.Doc)
			f.Type().Id(d.Key).Add(goStruct(s, d.Value.Fields))
		}
	}
	return render(f)
}

type usage struct {
	*spec.Spec
	names map[string]bool
}

func (u usage) add(t *spec.Type) {
	if t == nil {
		return
	}
	for _, part := range t.Of {
		u.add(part)
	}
	if definition, ok := u.Types.Get(t.Name); ok && t.Kind == spec.Named && !u.names[t.Name] {
		u.names[t.Name] = true
		u.add(definition.Is)
		u.addFields(definition.Fields)
	}
}

func (u usage) addFields(fields spec.Map[*spec.Field]) {
	for _, f := range fields {
		u.add(f.Value.Type)
	}
}
