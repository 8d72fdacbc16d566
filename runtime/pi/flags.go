package pi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pi"
)

func (m piMembers) RegisterFlag(name string, options stubs.FlagOptions) error {
	if name == "" {
		return m.unusable("flag", name, "it has no name")
	} else if kind := api.KindOf(options.Default); options.Default != nil && options.Type != "" &&
		kind != "a "+options.Type {
		return m.invalid("flag", name, "its default is "+kind+", not a "+options.Type)
	}
	flag := wire.Flag{
		ExtensionID: m.id, Name: name, Type: options.Type, Description: options.Description, Default: options.Default,
	}
	m.register(0, func() {
		m.flags = replaceOrAppend(m.flags, flag, func(own wire.Flag) bool { return own.Name == name })
	})
	return nil
}

func (m piMembers) GetFlag(name string) (api.Value, error) {
	return read(m.session, func(st *state) api.Value {
		own := slices.IndexFunc(m.flags, func(f wire.Flag) bool { return f.Name == name })
		if own < 0 {
			return nil
		} else if m.session.profile.Has(stubs.FlagValuesDefaults) {
			return m.flags[own].Default
		} else if value := st.Flags.Get(name); value != nil {
			if m.flags[own].Type == "boolean" && (value == "true" || value == "false") {
				return value == "true" // a command line has only text, and "false" is truthy
			}
			return value
		}
		// The command line has one flag of each name, so the first default is everyone's.
		for _, f := range gather(m.generation, func(x *extension) []wire.Flag { return x.flags }) {
			if f.Name == name && f.Default != nil {
				return f.Default
			}
		}
		return nil
	})
}

func (m piMembers) GetSettings() (*api.Object, error) {
	return read(m.session, func(st *state) *api.Object { return st.Settings.Clone() })
}

// CheckFlags refuses a flag value that would have no effect, since it may be the one that turns
// a guard on. The code is NOT_FOUND if an extension that failed to load may have declared the
// flag, and INVALID_ARGUMENT otherwise.
func (e *Engine) CheckFlags(values *api.Object, catalog wire.Catalog) error {
	readsFlags := func(p *api.Profile) bool { return p.Has(stubs.FlagValuesHost) && p.Members["pi.getFlag"].Works() }
	allLoaded := !slices.ContainsFunc(catalog.Reports, func(r wire.Report) bool { return r.State != "loaded" })
	invalid := func(format string, args ...any) error { return api.Errorf(api.InvalidArgument, format, args...) }
	var declared []string
	for _, flag := range catalog.Flags {
		declared = append(declared, flag.Name)
	}
	for name, value := range values.All() {
		i := slices.Index(declared, name)
		switch {
		case !readsFlags(e.profile):
			return invalid("--flag %s would be ignored, since extensions get only their defaults in the %s profile%s",
				name, e.profile.Name, stubs.Dialect().Hint("it works", readsFlags))
		case i < 0 && allLoaded:
			return invalid("no extension declares the flag %q; the flags are: %s", name,
				cmp.Or(strings.Join(declared, ", "), "none"))
		case i < 0:
			return api.Errorf(api.NotFound, "no extension that has loaded declares the flag %q", name)
		case catalog.Flags[i].Type == "boolean" && !slices.Contains([]api.Value{true, "true", "false"}, value):
			return invalid("the flag %s is true or false, not %q", name, value)
		case catalog.Flags[i].Type == "string" && value == true:
			return invalid("the flag %s needs a value, as in --flag %[1]s=VALUE", name)
		}
	}
	return nil
}
