package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
)

// This file is --flag, which sets the flags that extensions declare.

func (f *sessionFlags) flagValues() (*api.Object, error) {
	values := &api.Object{}
	for _, flag := range f.flags {
		name, text, hasValue := strings.Cut(flag, "=")
		var value api.Value = true
		if hasValue {
			value = text
		}
		if earlier := values.Get(name); earlier != nil && earlier != value {
			return nil, usagef("--flag %s is given twice, with different values", name)
		}
		values.Set(name, value)
	}
	return values, nil
}

// checkFlags refuses a flag that would have no effect, since it may be the one that turns a guard on.
func checkFlags(values *api.Object, profile *api.Profile, catalog wire.Catalog) error {
	readsFlags := func(p *api.Profile) bool { return p.Has(contract.FlagValuesHost) && !p.Members["pi.getFlag"].Inert() }
	allLoaded := !slices.ContainsFunc(catalog.Reports, func(r wire.Report) bool { return r.State != "loaded" })
	var declared []string
	for _, flag := range catalog.Flags {
		declared = append(declared, flag.Name)
	}
	for name, value := range values.All() {
		i := slices.Index(declared, name)
		switch {
		case !readsFlags(profile):
			return usagef("--flag %s would be ignored, since extensions get only their defaults in the %s profile%s",
				name, profile.Name, contract.Dialect().Hint("it works", readsFlags))
		case i < 0 && allLoaded:
			return usagef("no extension declares the flag %q; the flags are: %s", name, cmp.Or(strings.Join(declared, ", "), "none"))
		case i < 0:
			return loadFailure{api.Errorf(api.NotFound, "no extension that has loaded declares the flag %q", name), catalog}
		case catalog.Flags[i].Type == "boolean" && !slices.Contains([]api.Value{true, "true", "false"}, value):
			return usagef("the flag %s is true or false, not %q", name, value)
		case catalog.Flags[i].Type == "string" && value == true:
			return usagef("the flag %s needs a value, as in --flag %[1]s=VALUE", name)
		}
	}
	return nil
}
