package spec

import (
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/pikit-dev/pikit/spec/internal/strict"
)

// knownFailures is a file that lists the cases which a runtime fails, each with the reason.
type knownFailures struct {
	Pos      Pos         `json:"-"`
	Version  int         `json:"version"`
	Failures Map[string] `json:"failures,omitzero"`
	// Flaky cases fail only at times.
	Flaky Map[string] `json:"flaky,omitzero"`
}

// Known holds the reasons, by the name of the case, why cases always fail or sometimes do.
type Known struct{ Failures, Flaky map[string]string }

// ReadKnownFailures reads a known-failures file, or the built-in one of that name. In an entry,
// * stands for any text. An entry that matches none of the cases is an error.
func (s *Spec) ReadKnownFailures(nameOrFile string, cases []string) (Known, error) {
	data, err := fs.ReadFile(s.fsys, path.Join(s.dir, "known", nameOrFile+".yaml"))
	if err != nil || isFile(nameOrFile) {
		data, err = strict.ReadFile(nameOrFile)
	}
	if err != nil {
		return Known{}, err
	}
	var problems strict.Problems
	listed := knownFailures{Version: FormatVersion}
	if strict.Decode(nameOrFile, data, &listed, &problems) {
		checkVersion(listed.Pos, listed.Version, &problems)
	}
	known := Known{reasonsOf(listed.Failures, cases, &problems), reasonsOf(listed.Flaky, cases, &problems)}
	return known, problems.Err()
}

func reasonsOf(entries Map[string], cases []string, problems *strict.Problems) map[string]string {
	reasons := map[string]string{}
	for _, entry := range entries {
		pattern, err := regexp.Compile("^" + strings.ReplaceAll(regexp.QuoteMeta(entry.Key), `\*`, ".*") + "$")
		matched := false
		for _, name := range cases {
			if err == nil && pattern.MatchString(name) {
				reasons[name], matched = entry.Value, true
			}
		}
		if !matched {
			problems.Add(entry.Pos, "%q is no case of this profile%s", entry.Key, strict.Suggest(entry.Key, cases))
		}
	}
	return reasons
}
