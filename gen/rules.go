package gen

import (
	"github.com/dave/jennifer/jen"

	"github.com/pikit-dev/pikit/spec"
)

// rulesFile names the choices that profiles make.
func rulesFile(s *spec.Spec) ([]byte, error) {
	f := newInternalFile(s)
	for _, policy := range s.Policies {
		doc(f.Group, "The policy "+policy.Key, policy.Value.Doc)
		f.Var().DefsFunc(func(g *jen.Group) {
			for _, v := range policy.Value.Values {
				name := exported(policy.Key) + exported(v.Key)
				doc(g, name, v.Value)
				g.Id(name).Op("=").Add(apiName("Setting")).Values(jen.Id("Policy").Op(":").Lit(policy.Key),
					jen.Id("Value").Op(":").Lit(v.Key))
			}
		})
	}
	for _, budget := range s.Budgets {
		doc(f.Group, "Budget"+exported(budget.Key), budget.Value)
		f.Const().Id("Budget" + exported(budget.Key)).Op("=").Lit(budget.Key)
	}
	if len(s.Folds) == 0 {
		return render(f)
	}
	var cases []jen.Code
	f.Comment("Folds has one method for each way to combine handlers' results. D is the runtime's")
	f.Comment("own record of a dispatch.")
	f.Type().Id("Folds").Types(jen.Id("D").Any()).InterfaceFunc(func(g *jen.Group) {
		for _, fold := range s.Folds {
			doc(g, exported(fold.Key), fold.Value.Doc)
			g.Id(exported(fold.Key)).Params(jen.Id("dispatch").Id("D")).Add(apiName("Outcome"))
			cases = append(cases,
				jen.Case(jen.Lit(fold.Key)).Block(jen.Return(jen.Id("folds").Dot(exported(fold.Key)))))
		}
	})
	f.Comment("Fold returns the method for the fold of that name, or nil.")
	f.Func().Id("Fold").Types(jen.Id("D").Any()).
		Params(jen.Id("folds").Id("Folds").Types(jen.Id("D")), jen.Id("name").String()).
		Func().Params(jen.Id("D")).Add(apiName("Outcome")).
		Block(jen.Switch(jen.Id("name")).Block(cases...), jen.Return(jen.Nil()))
	return render(f)
}
