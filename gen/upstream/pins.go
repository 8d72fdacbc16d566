package upstream

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/spec"
)

// pin is a dependency on one of upstream's packages in a package.json.
type pin struct {
	spec.Pos
	name, version string
}

// dependency matches a package's name with a version or range. A path, an alias or * is no pin.
var dependency = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"([^"]+)"(\s*:\s*)"([\^~=]?\d[^"]*)"`)
})

// foreign reports whether a folder holds no part of the project itself.
func foreign(entry fs.DirEntry) bool { return entry.Name() == "node_modules" || entry.Name() == ".git" }

func findPins(project fs.FS, s *spec.Spec) (pins []pin, err error) {
	err = fs.WalkDir(project, ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (foreign(entry) || entry.Name() == "testdata") {
			return fs.SkipDir
		} else if err != nil || entry.Name() != "package.json" {
			return err
		}
		data, err := fs.ReadFile(project, file)
		for i, line := range strings.Split(string(data), "\n") {
			for _, match := range dependency().FindAllStringSubmatch(line, -1) {
				if sameScope(match[1], s.Package) {
					pins = append(pins, pin{spec.Pos{File: file, Line: i + 1}, match[1], match[3]})
				}
			}
		}
		return err
	})
	return pins, err
}

// VerifyPins checks that every package.json of a project, and the lockfile
// beside it, holds upstream's packages at exactly the given release.
func VerifyPins(project fs.FS, s *spec.Spec, release string) ([]Finding, error) {
	pins, err := findPins(project, s)
	var findings []Finding
	for _, p := range pins {
		if p.version != release {
			findings = append(findings, Finding{
				p.File, p.Line, "pin", p.name, fmt.Sprintf("%s is pinned at %s; write %s", p.name, p.version, release),
			})
		} else if lockfile, locked := lockedVersion(project, p); cmp.Or(locked, release) != release {
			findings = append(findings, Finding{
				lockfile, 0, "pin", p.name,
				fmt.Sprintf("%s is locked at %s, not %s; run npm install beside it", p.name, locked, release),
			})
		}
	}
	return findings, err
}

// lockedVersion gives "" where there is no lockfile that npm could read.
func lockedVersion(project fs.FS, p pin) (lockfile, version string) {
	lockfile = path.Join(path.Dir(p.File), "package-lock.json")
	var lock struct {
		Packages map[string]struct{ Version string }
	}
	if data, err := fs.ReadFile(project, lockfile); err != nil || json.Unmarshal(data, &lock) != nil {
		return lockfile, ""
	}
	return lockfile, lock.Packages["node_modules/"+p.name].Version
}

// moved returns the pin's package.json with the pin at another version.
func (p pin) moved(data []byte, version string) []byte {
	return dependency().ReplaceAllFunc(data, func(match []byte) []byte {
		if parts := dependency().FindSubmatch(match); string(parts[1]) == p.name {
			return fmt.Appendf(nil, `"%s"%s"%s"`, p.name, parts[2], version)
		}
		return match
	})
}
