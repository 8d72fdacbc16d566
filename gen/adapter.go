package gen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pikit-dev/pikit/spec"
)

func adaptedMembers(s *spec.Spec, owner *spec.Owner) []specMember {
	return slices.DeleteFunc(slices.Clone(owner.Members), func(m specMember) bool { return !adapted(s, m.Value) })
}

func ownerInterface(f *jen.File, s *spec.Spec, owner spec.Entry[*spec.Owner]) {
	doc(f.Group, owner.Key, owner.Value.Doc)
	f.Type().Id(owner.Key).InterfaceFunc(func(g *jen.Group) {
		for _, m := range adaptedMembers(s, owner.Value) {
			doc(g, exported(m.Key), m.Value.Doc)
			g.Add(method(s, m.Value))
		}
	})
}

// adapterFile writes the interface that joins those of the owners, and the dispatch that calls them.
func adapterFile(s *spec.Spec) ([]byte, error) {
	f := newInternalFile(s)
	var accessors, cases []jen.Code
	for _, owner := range s.Owners {
		members := adaptedMembers(s, owner.Value)
		for _, m := range members {
			cases = append(cases, dispatchCase(s, owner.Key, m.Value))
		}
		if len(members) > 0 {
			accessors = append(accessors,
				jen.Id(owner.Key).Params().Add(declaredName(s, owner.Key, owner.Value.Supplied)))
		}
	}

	f.Comment("Adapter is a runtime's side of the API, for one extension. It has a method for")
	f.Comment("every member that a built-in profile supports; the others are inert stubs.")
	f.Type().Id("Adapter").Interface(accessors...)

	f.Comment("Dispatch decodes the arguments of the member with that ID, and calls the adapter.")
	f.Func().Id("Dispatch").
		Params(jen.Id("adapter").Id("Adapter"), jen.Id("member").String(),
			jen.Id("arguments").Index().Add(apiName("Value"))).
		Params(apiName("Value"), jen.Error()).
		Block(
			jen.Switch(jen.Id("member")).Block(cases...),
			jen.Return(jen.Nil(), apiName("Errorf").Call(apiName("NotSupported"),
				jen.Lit("%s is inert in every built-in profile"), jen.Id("member"))),
		)
	return render(f)
}

type specMember = spec.Entry[*spec.Member]

func params(m *spec.Member) []spec.Param {
	if m.Signature == nil {
		return nil
	}
	return m.Signature.Params
}

// paramType gives an optional record as a value: absent options are empty options.
func paramType(s *spec.Spec, p spec.Param) *jen.Statement {
	_, isRecord := s.Types.Get(p.Type.Name)
	return goType(s, p.Type, p.Optional && !isRecord, fromJS)
}

func method(s *spec.Spec, m *spec.Member) *jen.Statement {
	declaration := jen.Id(exported(m.Name)).ParamsFunc(func(g *jen.Group) {
		for _, p := range params(m) {
			g.Id(local(p.Name)).Add(paramType(s, p))
		}
	})
	result := goType(s, m.Result(), false, toJS)
	switch {
	case m.Async():
		return declaration.Params(apiName("Task").Types(result), jen.Error())
	case m.Result().Is("void"):
		return declaration.Error()
	}
	return declaration.Params(result, jen.Error())
}

func dispatchCase(s *spec.Spec, owner string, m *spec.Member) *jen.Statement {
	var body, names []jen.Code
	targets := []jen.Code{jen.Id("member"), jen.Id("arguments")}
	for _, p := range params(m) {
		body = append(body, jen.Var().Id(local(p.Name)).Add(paramType(s, p)))
		names = append(names, jen.Id(local(p.Name)))
		targets = append(targets, surfaceName("Param").Values(jen.Id("Name").Op(":").Lit(p.Name),
			jen.Id("Target").Op(":").Op("&").Id(local(p.Name))))
	}
	if len(names) > 0 {
		body = append(body, jen.If(jen.Err().Op(":=").Add(surfaceName("DecodeArguments")).Call(targets...),
			jen.Err().Op("!=").Nil()).
			Block(jen.Return(jen.Nil(), jen.Err())))
	}
	call := jen.Id("adapter").Dot(owner).Call().Dot(exported(m.Name)).Call(names...)
	reply := surfaceName("Reply")
	if m.Result().Admits("undefined") {
		reply = surfaceName("ReplyOptional")
	}
	switch {
	case m.Async():
		body = append(body,
			jen.List(jen.Id("task"), jen.Err()).Op(":=").Add(call),
			jen.Return(surfaceName("ReplyLater").Call(jen.Id("task"), jen.Err(), reply)))
	case m.Result().Is("void"):
		body = append(body, jen.Return(jen.Nil(), call))
	default:
		body = append(body, jen.Return(reply.Call(call)))
	}
	return jen.Case(jen.Lit(m.ID)).Block(body...)
}
