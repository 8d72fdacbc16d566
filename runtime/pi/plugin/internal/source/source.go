// Package source examines a pi extension or package that is to be imported,
// and copies it. Every refusal comes before anything is written.
package source

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/js/loader"
	"github.com/pikit-dev/pikit/runtime/pi/plugin/internal/jsonfile"
)

// Package is what an import will copy. Its lists hold paths relative to Root, with forward slashes.
type Package struct {
	// Path is the real path that was chosen. Root is that, or a chosen file's folder.
	Path, Root         string
	Extensions, Skills []string
	// Withheld lists the credentials and repository data that are not copied.
	Withheld []string
	// JSON is the package.json, or nil.
	JSON *api.Object

	files, folders []string
}

func refuse(format string, args ...any) error {
	return api.Errorf(api.InvalidArgument, format, args...)
}

// Locate returns the real path of a chosen file or folder.
func Locate(chosen string) (string, error) {
	absolute, err := filepath.Abs(chosen)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", api.Errorf(api.NotFound,
			"%s does not exist; only local files and folders are taken, never a URL, registry or marketplace", chosen)
	}
	return absolute, err
}

// Examine finds what the file or folder at a real path contributes.
func Examine(real string) (*Package, error) {
	info, err := os.Stat(real)
	if err != nil {
		return nil, err
	}
	p := &Package{Path: real, Root: real}
	if !info.IsDir() {
		p.Root = filepath.Dir(real)
	}
	if err := p.list(); err != nil {
		return nil, err
	}
	var declared struct {
		Pi struct {
			Extensions []string  `json:"extensions"`
			Skills     *[]string `json:"skills"`
		} `json:"pi"`
	}
	if info.IsDir() && p.Has("package.json") {
		if err := jsonfile.Read(filepath.Join(real, "package.json"), &declared, &p.JSON); err != nil {
			return nil, err
		}
	}
	if err := loader.CheckDeclarations(p.Root); info.IsDir() && err != nil {
		return nil, refuse("%v", err)
	}
	if declared.Pi.Skills != nil {
		if err := p.findSkills(*declared.Pi.Skills); err != nil {
			return nil, err
		}
	}
	if declared.Pi.Skills == nil || len(declared.Pi.Extensions) > 0 {
		if err := p.findExtensions(declared.Pi.Extensions); err != nil {
			return nil, err
		}
	}
	if len(p.Extensions)+len(p.Skills) == 0 {
		return nil, refuse("%s has nothing to import: its pi.skills names no document, and it has no pi.extensions",
			real)
	}
	return p, nil
}

// Has reports whether a file will be copied.
func (p *Package) Has(file string) bool { return slices.Contains(p.files, file) }

func (p *Package) findExtensions(declared []string) error {
	for _, entry := range declared {
		if _, err := contribution("pi.extensions", entry); err != nil {
			return err
		}
	}
	for _, entry := range loader.Discover(p.Root, []string{p.Path}) {
		if entry.Err != nil {
			return refuse("%v", entry.Err)
		}
		relative, err := filepath.Rel(p.Root, entry.Path)
		if err != nil || !filepath.IsLocal(relative) {
			return refuse("the extension %s is outside %s", entry.Path, p.Root)
		}
		relative = filepath.ToSlash(relative)
		if !p.Has(relative) {
			return refuse("the extension %s is among the files that are never copied", relative)
		}
		p.Extensions = append(p.Extensions, relative)
	}
	return nil
}

// Relative cleans a path from a manifest, which means the same on every system. The error says what is wrong with it.
func Relative(declared string) (string, error) {
	slashed := strings.ReplaceAll(declared, `\`, "/")
	switch {
	case strings.TrimSpace(slashed) == "":
		return "", errors.New("is empty")
	case path.IsAbs(slashed) || len(slashed) > 1 && slashed[1] == ':':
		return "", errors.New("is absolute, and must be relative")
	case slices.Contains(strings.Split(slashed, "/"), ".."):
		return "", errors.New("must not contain .. as a part")
	}
	return path.Clean(slashed), nil
}

func contribution(field, declared string) (string, error) {
	clean, err := Relative(declared)
	if err != nil {
		return "", refuse("the %s path %q %v", field, declared, err)
	}
	for name := range strings.SplitSeq(clean, "/") {
		if name == dependencyFolder {
			return "", refuse("the %s path %q points into %s", field, declared, dependencyFolder)
		} else if isPrivateName(name) {
			return "", refuse("the %s path %q is among the files that are never copied", field, declared)
		}
	}
	return clean, nil
}

const longestSlug = 64

// Slug makes a plugin's name from the path that was chosen.
func (p *Package) Slug() string {
	name := filepath.Base(p.Path)
	if extension := filepath.Ext(name); extension != name {
		name = strings.TrimSuffix(name, extension)
	}
	slug := strings.Trim(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(name), "-"), "-")
	if slug == "" {
		return "extension"
	}
	return strings.TrimRight(slug[:min(len(slug), longestSlug)], "-")
}
