package gen

import (
	"regexp"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/pikit-dev/pikit/spec"
)

var placeholder = regexp.MustCompile(`\{(\w+)\}`)

// diagnosticsFile writes, for each kind of diagnostic, a function that words it.
func diagnosticsFile(s *spec.Spec) ([]byte, error) {
	f := newInternalFile(s)
	for _, d := range s.Diagnostics {
		name := exported(d.Key)

		params := []jen.Code{jen.Id("member")}
		format := placeholder.ReplaceAllString(strings.ReplaceAll(d.Value.Message, "%", "%%"), "%s")
		arguments := []jen.Code{jen.Lit(format)}
		for _, match := range placeholder.FindAllStringSubmatch(d.Value.Message, -1) {
			arguments = append(arguments, jen.Id(match[1]))
			if match[1] != "member" {
				params = append(params, jen.Id(match[1]))
			}
		}
		message := jen.Qual("fmt", "Sprintf").Call(arguments...)
		if format == "%s" {
			message = jen.Add(arguments[1])
		}
		f.Commentf("%s makes a diagnostic of that kind.", name)
		f.Func().Id(name).Params(jen.List(params...).String()).Add(apiName("Diagnostic")).Block(
			jen.Return(apiName("Diagnostic").Values(jen.Dict{
				jen.Id("Kind"): declaredName(s, "Kind"+name, true), jen.Id("Member"): jen.Id("member"),
				jen.Id("Message"): message,
			})))
	}
	return render(f)
}
