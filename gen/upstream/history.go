package upstream

import (
	"slices"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/spec"
)

// History knows which releases have what an extension uses.
type History struct {
	spec *spec.Spec
	// Releases are the known ones, oldest first.
	Releases []string
	surfaces []surface
}

type surface struct {
	members map[string]member
	events  map[string]map[string]field
	modules map[string]map[string]string
}

// NewHistory reads the inventories that a spec holds, and takes any further ones.
func NewHistory(s *spec.Spec, more ...*spec.Inventory) (*History, error) {
	for _, release := range s.Releases() {
		inventory, err := s.Inventory(release)
		if err != nil {
			return nil, err
		}
		more = append(more, inventory)
	}
	slices.SortStableFunc(more, func(a, b *spec.Inventory) int { return spec.CompareReleases(a.Version, b.Version) })
	h := &History{spec: s}
	for _, inventory := range slices.CompactFunc(more, func(a, b *spec.Inventory) bool { return a.Version == b.Version }) {
		in := inventoryScope(s, inventory)
		known := surface{in.members(s), map[string]map[string]field{}, renamedModules(s, inventory)}
		for _, omitted := range s.Omitted.Keys() {
			for _, base := range inventory.Types[omitted].Extends {
				if owner, ok := s.Owners.Get(in.owners[base]); ok {
					for name, f := range in.declared(omitted, map[string]bool{}) {
						known.members[owner.Path+"."+name] = member{field: f}
					}
				}
			}
		}
		for name, e := range inventory.Events {
			known.events[name] = in.payload(e)
		}
		h.Releases, h.surfaces = append(h.Releases, inventory.Version), append(h.surfaces, known)
	}
	return h, nil
}

// With lists the releases that have what is used. matters is false for what
// does not depend on the release, such as a module of Node or a payload field
// that may be missing anyway.
func (h *History) With(use api.Use) (releases []string, matters bool) {
	module := rescoped(h.spec, map[bool]string{true: use.Name, false: use.Of}[use.Kind == api.UseModule])
	for i, known := range h.surfaces {
		has := false
		switch use.Kind {
		case api.UseMember:
			has, matters = known.members[use.Name].types != nil, true
		case api.UseEvent:
			has, matters = known.events[use.Name] != nil, true
		case api.UseField:
			f := known.events[use.Of][use.Name]
			if has = f.types != nil; has {
				matters = !f.optional
			}
		case api.UseModule, api.UseExport:
			has = known.modules[module] != nil && (use.Kind == api.UseModule || known.modules[module][use.Name] != "")
			matters = matters || known.modules[module] != nil
		}
		if has {
			releases = append(releases, h.Releases[i])
		}
	}
	return releases, matters
}
