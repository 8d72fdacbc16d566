package spec

import (
	"regexp"
	"strings"

	"github.com/pikit-dev/pikit/spec/internal/strict"
)

// knownFailures is a file that lists the cases which a runtime fails, each with the reason.
type knownFailures struct {
	Pos      Pos         `json:"-"`
	Version  int         `json:"version"`
	Failures Map[string] `json:"failures"`
}

// ReadKnownFailures reads a known-failures file, and returns the reason for each
// of the cases that it lists. In an entry, * stands for any text. An entry that
// matches none of the cases is an error.
func ReadKnownFailures(file string, cases []string) (map[string]string, error) {
	data, err := strict.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var problems strict.Problems
	listed := knownFailures{Version: FormatVersion}
	if strict.Decode(file, data, &listed, &problems) {
		checkVersion(listed.Pos, listed.Version, &problems)
	}
	reasons := map[string]string{}
	for _, entry := range listed.Failures {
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
	return reasons, problems.Err()
}
