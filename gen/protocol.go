package gen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pikit-dev/pikit/spec"
)

// protocolFile writes the wire's methods, their params and both ends' dispatch.
func protocolFile(s *spec.Spec) ([]byte, error) {
	f := newGoFile(s)
	f.PackageComment("Package wire holds the types of the wire. " + s.Doc)
	f.Comment("Version is the protocol version that the handshake carries.")
	f.Const().Id("Version").Op("=").Lit(s.Version)
	methods := slices.Concat(s.RuntimeMethods, s.HostMethods)
	f.Comment("The names of the methods.")
	f.Const().DefsFunc(func(g *jen.Group) {
		for _, m := range methods {
			g.Id("Method" + m.Value.Go).Op("=").Lit(m.Key)
		}
	})
	for _, m := range methods {
		f.Commentf("%sParams are the params of %s.", m.Value.Go, m.Key)
		f.Type().Id(m.Value.Go + "Params").Add(goStruct(s, m.Value.Params))
	}
	protocolEnd(f, s, "Runtime", "What a runtime does for a host. A nil field is refused as UNSUPPORTED.", s.RuntimeMethods)
	protocolEnd(f, s, "Host", "What a host does for a runtime. It sets only the fields that it has a part for.", s.HostMethods)
	return render(f)
}

func protocolEnd(f *jen.File, s *spec.Spec, end, text string, methods spec.Map[*spec.Method]) {
	var cases, remote []jen.Code
	doc(f.Group, end, text)
	f.Type().Id(end).StructFunc(func(g *jen.Group) {
		for _, entry := range methods {
			m := entry.Value
			signature := jen.Func().Params(contextParam(), jen.Id("params").Id(m.Go+"Params"))
			send := []jen.Code{jen.Id("ctx"), jen.Id("call"), jen.Id("Method" + m.Go), jen.Id("params")}
			serve := []jen.Code{jen.Id("ctx"), jen.Id("method"), jen.Id("params"), jen.Id("end").Dot(m.Go)}
			sent, served := apiName("CallVoid"), apiName("ServeVoid")
			if m.Result == nil {
				signature.Error()
			} else {
				result := goType(s, m.Result, false, fromJS)
				signature.Params(result, jen.Error())
				sent, served = apiName("CallTyped").Types(result), apiName("ServeTyped")
			}
			doc(g, m.Go, m.Doc)
			g.Id(m.Go).Add(signature)
			cases = append(cases, jen.Case(jen.Id("Method"+m.Go)).Block(jen.Return(served.Call(serve...))))
			remote = append(remote, field(m.Go, signature.Clone().Block(jen.Return(sent.Call(send...)))))
		}
	})
	f.Comment("Serve decodes a request and calls the field that it is for. It is an [api.Caller].")
	f.Func().Params(jen.Id("end").Op("*").Id(end)).Id("Serve").
		Params(contextParam(), jen.Id("method").String(), jen.Id("params").Add(apiName("Value"))).
		Params(apiName("Value"), jen.Error()).
		Block(
			jen.Switch(jen.Id("method")).Block(cases...),
			jen.Return(jen.Nil(), apiName("Errorf").Call(apiName("UnknownMethod"), jen.Lit("there is no method %q"), jen.Id("method"))),
		)
	f.Commentf("Remote%s returns a %s whose every field sends its request through call.", end, end)
	f.Func().Id("Remote" + end).Params(jen.Id("call").Add(apiName("Caller"))).Id(end).Block(jen.Return(jen.Id(end).Add(lines(remote))))
}
