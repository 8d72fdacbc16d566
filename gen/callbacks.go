package gen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pikit-dev/pikit/spec"
)

// callbacksFile writes the table by which a reader of source knows which parameters are a ctx.
func callbacksFile(s *spec.Spec) ([]byte, error) {
	var rows []jen.Code
	for _, m := range s.Members() {
		var places []jen.Code
		for i, p := range params(m) {
			for _, c := range callbacks(s, p.Type, nil) {
				fields := []jen.Code{
					field("Argument", jen.Lit(i)), field("Param", jen.Lit(c.Param)), field("Owner", jen.Lit(c.Owner)),
				}
				if c.Fields != nil {
					fields = slices.Insert(fields, 1,
						field("Fields", jen.Index().String().Values(literals(c.Fields)...)))
				}
				places = append(places, jen.Values(fields...))
			}
		}
		if places != nil {
			rows = append(rows, pair(m.ID, jen.Values(places...)))
		}
	}
	if rows == nil {
		return nil, nil
	}
	f := newInternalFile(s)
	f.Comment("Callbacks gives, by member ID, where members hand a ctx to an extension's function.")
	f.Func().Id("Callbacks").Params().Map(jen.String()).Index().Add(surfaceName("Callback")).
		Block(jen.Return(table(jen.Index().Add(surfaceName("Callback")), rows)))
	return render(f)
}

// callback holds the values of one generated surface.Callback.
type callback struct {
	Argument, Param int
	Fields          []string
	Owner           string
}

// deepestCallback ends the descent into records that hold themselves.
const deepestCallback = 3

func callbacks(s *spec.Spec, t *spec.Type, fields []string) (found []callback) {
	for _, alternative := range flatten(s, t) {
		if alternative.Kind == spec.Function {
			for i, p := range alternative.Signature.Params {
				if _, isOwner := s.Owners.Get(p.Type.Name); isOwner {
					found = append(found, callback{Fields: fields, Param: i, Owner: p.Type.Name})
				}
			}
		} else if record, ok := s.Types.Get(alternative.Name); ok && len(fields) < deepestCallback {
			for _, f := range record.Fields {
				name, _ := spec.FieldName(f.Key)
				found = append(found, callbacks(s, f.Value.Type, append(slices.Clone(fields), name))...)
			}
		}
	}
	return found
}
