package spec

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/spec/internal/strict"
)

//go:generate go run ../cmd/pikit-gen -root ..

//go:embed pi pikobot
var builtin embed.FS

// Builtin loads a dialect that this binary was built with, such as "pi". An
// unknown name gives the code [api.NotFound].
func Builtin(dialect string) (*Spec, error) {
	if known := Dialects(builtin, "."); !slices.Contains(known, dialect) {
		return nil, unknown("dialect", dialect, known)
	}
	return Load(builtin, dialect)
}

func unknown(kind, name string, known []string) error {
	return api.Errorf(api.NotFound, "unknown %s %q%s", kind, name, strict.Suggest(name, known))
}

// Dialects names the folders of dir that hold a dialect.
func Dialects(fsys fs.FS, dir string) []string {
	folders, _ := fs.Glob(fsys, path.Join(dir, "*", "profiles"))
	for i, folder := range folders {
		folders[i] = path.Base(path.Dir(folder))
	}
	return folders
}

// Load reads the YAML files of dir and of dir/profiles. Its error lists every
// mistake, each with file and line.
func Load(fsys fs.FS, dir string) (*Spec, error) {
	var problems strict.Problems
	s := &Spec{fsys: fsys, dir: dir}
	parsed := true
	err := eachFile(fsys, dir, func(file string, data []byte) {
		s.Version = FormatVersion
		parsed = strict.Decode(file, data, s, &problems) && parsed
		checkVersion(Pos{File: file, Line: 1}, s.Version, &problems)
	})
	switch {
	case err != nil:
		return nil, err
	case s.Version == 0 && len(problems) == 0:
		return nil, fmt.Errorf("%s holds no .yaml file", dir)
	case !parsed: // what the broken file defines would be reported as missing everywhere
		return nil, problems.Err()
	}
	s.expand(&problems)
	s.check(&problems)

	err = eachFile(fsys, path.Join(dir, "profiles"), func(file string, data []byte) {
		if p := decodeProfile(file, data, &problems); p != nil {
			if _, taken := s.Profiles.Get(p.Name); taken {
				problems.Add(p.Pos, "another file defines the profile %q; rename one", p.Name)
			}
			s.Profiles = append(s.Profiles, strict.Entry[*Profile]{Key: p.Name, Pos: p.Pos, Value: p})
		}
	})
	if err != nil {
		return nil, err
	}
	for _, p := range s.Profiles {
		s.resolve(p.Value, s.builtinParent, nil, &problems)
	}
	if _, ok := s.Profiles.Get(s.DefaultProfile.Text); !ok && s.DefaultProfile.Text != "" {
		problems.Unknown(s.DefaultProfile.Pos, "profile", s.DefaultProfile.Text, s.Profiles.Keys())
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// expand writes out what the files abbreviate.
func (s *Spec) expand(problems *strict.Problems) {
	for i, d := range s.Types {
		parent := d.Value.Extends
		if base, ok := s.Types[:i].Get(parent.Text); ok {
			d.Value.Fields = slices.Concat(base.Fields, d.Value.Fields)
		} else if parent.Text != "" {
			problems.Unknown(parent.Pos, "earlier type", parent.Text, s.Types[:i].Keys())
		}
	}
	for _, m := range s.Modules {
		for _, source := range m.Value.Sources {
			m.Value.Exports = append(m.Value.Exports, source.Value...)
		}
	}
	for _, m := range s.RuntimeMethods {
		if m.Value.ServedBy == nil {
			m.Value.ServedBy = []string{"pi"}
		}
	}
}

func eachFile(fsys fs.FS, dir string, visit func(file string, data []byte)) error {
	files, err := fs.Glob(fsys, path.Join(dir, "*.yaml"))
	if err != nil {
		return err
	}
	for _, file := range files {
		data, err := fs.ReadFile(fsys, file)
		if err != nil {
			return err
		}
		visit(file, data)
	}
	return nil
}

func checkVersion(at Pos, version int, problems *strict.Problems) {
	if version != FormatVersion {
		problems.Add(at, "format version %d is not known; this pikit reads version %d", version, FormatVersion)
	}
}
