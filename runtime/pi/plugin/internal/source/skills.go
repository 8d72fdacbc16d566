package source

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path"
	"slices"

	"github.com/pikit-dev/pikit/runtime/pi/internal/skills"
)

// MaxSkills bounds both the declarations of a package and the documents that they name.
const MaxSkills = 32

// SkillID is the stable id of the skill at a package-relative path.
func SkillID(relative string) string {
	sum := sha256.Sum256([]byte(relative))
	return "skill-" + hex.EncodeToString(sum[:8])
}

func (p *Package) findSkills(declared []string) error {
	if len(declared) > MaxSkills {
		return refuse("pi.skills has %d paths, and the limit is %d", len(declared), MaxSkills)
	}
	search, found := skills.Search{List: p.namesIn}, map[string]bool{}
	for _, entry := range declared {
		switch clean, err := contribution("pi.skills", entry); {
		case err != nil:
			return err
		case clean == "." || slices.Contains(p.folders, clean):
			inside, err := search.In(clean)
			if err != nil {
				return refuse("pi.skills %v", err)
			}
			for _, file := range inside {
				found[file] = true
			}
		case !p.Has(clean):
			return refuse("the pi.skills path %q does not exist", entry)
		case !skills.IsMarkdown(clean):
			return refuse("the pi.skills path %q is neither a Markdown file nor a folder", entry)
		default:
			found[clean] = true
		}
	}
	if len(found) > MaxSkills {
		return refuse("pi.skills leads to %d skills, and the limit is %d", len(found), MaxSkills)
	}
	p.Skills = slices.Sorted(maps.Keys(found))
	return nil
}

// namesIn looks among the files that will be copied, so a search meets no link and no credential.
func (p *Package) namesIn(folder string) (files, folders []string, err error) {
	children := func(paths []string) (names []string) {
		for _, entry := range paths {
			if path.Dir(entry) == folder {
				names = append(names, path.Base(entry))
			}
		}
		return names
	}
	return children(p.files), children(p.folders), nil
}
