package pi

import (
	"slices"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
)

func (m piMembers) RegisterFlag(name string, options contract.FlagOptions) error {
	if name == "" {
		return m.unusable("flag", name, "it has no name")
	} else if kind := api.KindOf(options.Default); options.Default != nil && options.Type != "" && kind != "a "+options.Type {
		return m.invalid("flag", name, "its default is "+kind+", not a "+options.Type)
	}
	flag := wire.Flag{ExtensionID: m.id, Name: name, Type: options.Type, Description: options.Description, Default: options.Default}
	m.register(0, func() { m.flags = replaceOrAppend(m.flags, flag, func(own wire.Flag) bool { return own.Name == name }) })
	return nil
}

func (m piMembers) GetFlag(name string) (api.Value, error) {
	return read(m.session, func(st *state) api.Value {
		own := slices.IndexFunc(m.flags, func(f wire.Flag) bool { return f.Name == name })
		if own < 0 {
			return nil
		} else if m.session.profile.Has(contract.FlagValuesDefaults) {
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
