package gen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pikit-dev/pikit/spec"
)

// protocolFile writes the wire's methods, their params, and the dispatch and the client of both ends.
func protocolFile(s *spec.Spec) ([]byte, error) {
	f := newPublicFile(s)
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

	var servers []string
	for _, m := range s.RuntimeMethods {
		servers = append(servers, m.Value.ServedBy...)
	}
	for _, server := range slices.Compact(slices.Sorted(slices.Values(servers))) {
		runtimeInterface(f, s, server)
	}
	runtimeClient(f, s)
	hostStruct(f, s)
	return render(f)
}

// wireSignature is a method's params and results.
func wireSignature(s *spec.Spec, m *spec.Method) *jen.Statement {
	signature := jen.Params(contextParam(), jen.Id("params").Id(m.Go+"Params"))
	if m.Result == nil {
		return signature.Error()
	}
	return signature.Params(goType(s, m.Result, false, fromJS), jen.Error())
}

// sending is the body of a method that sends its request through call.
func sending(s *spec.Spec, m *spec.Method, call jen.Code) *jen.Statement {
	send := typedName("CallVoid")
	if m.Result != nil {
		send = typedName("Call").Types(goType(s, m.Result, false, fromJS))
	}
	return jen.Block(jen.Return(send.Call(jen.Id("ctx"), call, jen.Id("Method"+m.Go), jen.Id("params"))))
}

// serving is the body of a function that decodes a request and calls the method of end that it is for.
func serving(methods spec.Map[*spec.Method], refusals ...jen.Code) *jen.Statement {
	var cases []jen.Code
	for _, entry := range methods {
		m, serve := entry.Value, typedName("Serve")
		if m.Result == nil {
			serve = typedName("ServeVoid")
		}
		call := serve.Call(jen.Id("ctx"), jen.Id("method"), jen.Id("params"), jen.Id("end").Dot(m.Go))
		cases = append(cases, jen.Case(jen.Id("Method"+m.Go)).Block(jen.Return(call)))
	}
	return jen.Params(apiName("Value"), jen.Error()).Block(
		jen.Switch(jen.Id("method")).Block(append(cases, refusals...)...),
		refusing("UnknownMethod", "there is no method %q"),
	)
}

func refusing(code, format string) *jen.Statement {
	return jen.Return(jen.Nil(), apiName("Errorf").Call(apiName(code), jen.Lit(format), jen.Id("method")))
}

// runtimeInterface is an interface, so that a runtime which lacks one of its methods does not compile.
func runtimeInterface(f *jen.File, s *spec.Spec, server string) {
	var own spec.Map[*spec.Method]
	var others []jen.Code
	for _, m := range s.RuntimeMethods {
		if slices.Contains(m.Value.ServedBy, server) {
			own = append(own, m)
		} else {
			others = append(others, jen.Id("Method"+m.Value.Go))
		}
	}
	name := exported(server) + "Methods"
	f.Commentf("%s are the requests of a host that the spec marks as served by %s.", name, server)
	f.Type().Id(name).InterfaceFunc(func(g *jen.Group) {
		for _, m := range own {
			doc(g, m.Value.Go, m.Value.Doc)
			g.Id(m.Value.Go).Add(wireSignature(s, m.Value))
		}
	})
	unsupported := jen.Case(lineList(others)).Block(refusing("NotSupported", "%s is not available here"))
	f.Commentf("Serve%s decodes a request and calls the method that it is for.", exported(server))
	f.Func().Id("Serve"+exported(server)).
		Params(contextParam(), jen.Id("end").Id(name), jen.Id("method").String(),
			jen.Id("params").Add(apiName("Value"))).
		Add(serving(own, unsupported))
}

// lineList separates items with a comma and a line break.
func lineList(items []jen.Code) *jen.Statement {
	list := jen.Add(items[0])
	for _, item := range items[1:] {
		list.Op(",").Line().Add(item)
	}
	return list
}

func runtimeClient(f *jen.File, s *spec.Spec) {
	f.Comment("RemoteRuntime sends each of a host's requests through a function.")
	f.Type().Id("RemoteRuntime").Add(apiName("Caller"))
	for _, entry := range s.RuntimeMethods {
		m := entry.Value
		f.Commentf("%s sends %s.", m.Go, entry.Key)
		f.Func().Params(jen.Id("call").Id("RemoteRuntime")).Id(m.Go).Add(wireSignature(s, m)).
			Add(sending(s, m, jen.Id("call")))
	}
}

// hostStruct is a struct of functions, since a host may lack any of them.
func hostStruct(f *jen.File, s *spec.Spec) {
	var remote []jen.Code
	doc(f.Group, "Host", "What a host does for a runtime. It sets only the fields that it has a part for.")
	f.Type().Id("Host").StructFunc(func(g *jen.Group) {
		for _, entry := range s.HostMethods {
			m := entry.Value
			doc(g, m.Go, m.Doc)
			g.Id(m.Go).Func().Add(wireSignature(s, m))
			remote = append(remote, field(m.Go, jen.Func().Add(wireSignature(s, m)).Add(sending(s, m, jen.Id("call")))))
		}
	})
	f.Comment("Serve decodes a request and calls the field that it is for. It is an [api.Caller].")
	f.Func().Params(jen.Id("end").Op("*").Id("Host")).Id("Serve").
		Params(contextParam(), jen.Id("method").String(), jen.Id("params").Add(apiName("Value"))).
		Add(serving(s.HostMethods))
	f.Comment("RemoteHost returns a Host whose every field sends its request through call.")
	f.Func().Id("RemoteHost").Params(jen.Id("call").Add(apiName("Caller"))).Id("Host").
		Block(jen.Return(jen.Id("Host").Add(lines(remote))))
}
