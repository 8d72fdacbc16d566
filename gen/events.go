package gen

import (
	"cmp"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pikit-dev/pikit/spec"
)

// eventsFile writes each event's name, its payload and a typed method that fires it.
func eventsFile(s *spec.Spec) ([]byte, error) {
	if len(s.Events) == 0 {
		return nil, nil
	}
	f := newPublicFile(s)
	f.Comment("The names of the events.")
	f.Const().DefsFunc(func(g *jen.Group) {
		for _, e := range s.Events {
			g.Id("Event" + exported(e.Key)).Op("=").Lit(e.Key)
		}
	})
	f.Comment("Events fires events with typed payloads. Edits that handlers make in place, where")
	f.Comment("the profile counts them, are written back to the payload.")
	f.Type().Id("Events").Struct(jen.Id("To").Add(apiName("Emitter")))
	for _, e := range s.Events {
		name := exported(e.Key)
		doc(f.Group, name+"Event", e.Value.Doc)
		f.Type().Id(name + "Event").Add(goStruct(s, hostFields(e.Value)))

		emit := func(result jen.Code) *jen.Statement {
			return typedName("Emit").Types(result).Call(jen.Id("ctx"), jen.Id("e").Dot("To"), jen.Id("Event"+name),
				jen.Id("event"))
		}
		f.Commentf("%s fires %s.", name, e.Key)
		declaration := f.Func().Params(jen.Id("e").Id("Events")).Id(name).Params(contextParam(),
			jen.Id("event").Op("*").Id(name+"Event"))
		if t := foldedType(e.Value); t != nil {
			result := goType(s, t, true, fromJS)
			declaration.Params(result, jen.Error()).Block(jen.Return(emit(result)))
		} else {
			declaration.Error().Block(jen.List(jen.Id("_"), jen.Err()).Op(":=").Add(emit(apiName("Value"))),
				jen.Return(jen.Err()))
		}
	}
	return render(f)
}

func foldedType(e *spec.Event) *spec.Type { return cmp.Or(e.Folded, e.Result) }

func isSignal(f spec.Entry[*spec.Field]) bool { return f.Value.Type.Is("AbortSignal") }

// hostFields leaves out the signal, which the runtime supplies.
func hostFields(e *spec.Event) spec.Map[*spec.Field] {
	return slices.DeleteFunc(slices.Clone(e.Payload), isSignal)
}
