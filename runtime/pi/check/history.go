package check

import "github.com/pikit-dev/pikit/runtime/internal/js/scan"

// History knows what each release of pi has. upstream.NewHistory makes one, and documents the methods.
type History interface {
	Releases() []string
	WithMember(id string) []string
	WithEvent(event string) []string
	WithField(event, name string) (releases []string, required bool)
	WithExport(module, name string) []string
}

// releasesWith lists the releases that have what is used. matters is false for what does not
// depend on the release, such as a module of Node or a payload field that may be missing anyway.
func (c Checker) releasesWith(use scan.Use) (releases []string, matters bool) {
	switch use.Kind {
	case scan.UseMember:
		return c.History.WithMember(use.Name), true
	case scan.UseEvent:
		return c.History.WithEvent(use.Name), true
	case scan.UseField:
		return c.History.WithField(use.Of, use.Name)
	case scan.UseModule:
		releases = c.History.WithExport(use.Name, "")
		return releases, releases != nil
	case scan.UseExport:
		return c.History.WithExport(use.Of, use.Name), c.History.WithExport(use.Of, "") != nil
	}
	return nil, false
}
