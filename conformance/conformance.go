// Package conformance tells whether a runtime keeps the contract. It sees a
// runtime only through the wire, ours included.
//
// Package report writes a run's outcome, and package conformancetest runs a
// suite as Go subtests.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/conformance/internal/process"
	"github.com/pikit-dev/pikit/fixtures"
	"github.com/pikit-dev/pikit/spec"
)

// Runtime is the runtime under test: it serves the wire on in and out until in
// ends or ctx does. It is started once for each worker, and again after it breaks.
type Runtime func(ctx context.Context, in io.Reader, out, stderr io.Writer) error

// Command returns the runtime that a program is. When the program ends, so do
// the processes that it started.
func Command(name string, args ...string) Runtime {
	return func(ctx context.Context, in io.Reader, out, stderr io.Writer) error {
		return process.Run(ctx, append([]string{name}, args...), in, out, stderr)
	}
}

// Suite is the cases that one profile selects.
type Suite struct {
	Profile *api.Profile
	// Cases includes those that are skipped.
	Cases []*spec.Case

	helpers map[string][]byte
	skipped map[string]string // the reason, by the name of the case
	known   map[string]string // the reason, by the name of the case
	shard   string
}

// Load returns the cases of a dialect that apply to a profile, which is a
// built-in name, a YAML file, or "" for the default. They are the built-in
// cases, unless paths names case files or folders of them.
func Load(dialect, profile string, paths ...string) (*Suite, error) {
	s, err := spec.Builtin(dialect)
	if err != nil {
		return nil, err
	}
	suite := &Suite{skipped: map[string]string{}, known: map[string]string{}}
	if suite.Profile, err = s.Profile(profile); err != nil {
		return nil, err
	} else if suite.helpers, err = fixtures.Helpers(dialect); err != nil {
		return nil, err
	}
	all, err := loadCases(s, paths)
	if err != nil {
		return nil, err
	}
	found := len(all)
	if found == 0 {
		return nil, fmt.Errorf("%s: no .yaml or .yml file there holds a case", strings.Join(paths, ", "))
	}
	suite.Cases = slices.DeleteFunc(all, func(c *spec.Case) bool { return !c.Applies(suite.Profile) })
	if len(suite.Cases) == 0 {
		return nil, fmt.Errorf("of the %d cases found, none applies to the profile %s", found, suite.Profile.Name)
	}
	return suite, nil
}

func loadCases(s *spec.Spec, paths []string) ([]*spec.Case, error) {
	if len(paths) > 0 {
		return s.ReadCases(paths...)
	}
	folder, err := fixtures.Cases(s.Name)
	if err != nil {
		return nil, err
	}
	return s.LoadCases(folder, "fixtures/"+s.Name)
}

// Only skips the cases whose names match none of the regular expressions.
// An expression that matches no case is an error.
func (s *Suite) Only(patterns ...string) error {
	return s.skipWhere(patterns, false, "not matched by a run filter")
}

// Skip skips the cases whose names match one of the regular expressions.
// An expression that matches no case is an error.
func (s *Suite) Skip(patterns ...string) error {
	return s.skipWhere(patterns, true, "matched by a skip filter")
}

func (s *Suite) skipWhere(patterns []string, matching bool, reason string) error {
	matched := map[string]bool{}
	for _, pattern := range patterns {
		expression, err := regexp.Compile(pattern)
		if err != nil {
			return err
		}
		names := s.matching(expression)
		if len(names) == 0 {
			return fmt.Errorf("%#q matches no case of the profile %s", pattern, s.Profile.Name)
		}
		for _, name := range names {
			matched[name] = true
		}
	}
	for _, c := range s.Cases {
		if len(patterns) > 0 && matched[c.Name] == matching && s.skipped[c.Name] == "" {
			s.skipped[c.Name] = reason
		}
	}
	if len(s.Selected()) == 0 {
		return errors.New("the filters leave no case to run")
	}
	return nil
}

func (s *Suite) matching(expression *regexp.Regexp) (names []string) {
	for _, c := range s.Cases {
		if expression.MatchString(c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

// Selected returns the cases that a run would play.
func (s *Suite) Selected() []*spec.Case {
	return slices.DeleteFunc(slices.Clone(s.Cases), func(c *spec.Case) bool { return s.skipped[c.Name] != "" })
}

// Shard keeps the index-th of count parts of the suite, counting from 1. The
// parts hold every case once, and are as even as can be. Filter first.
func (s *Suite) Shard(index, count int) error {
	if index < 1 || index > count {
		return fmt.Errorf("there is no shard %d of %d; they count from 1", index, count)
	}
	dealt := map[bool]int{}
	s.Cases = slices.DeleteFunc(s.Cases, func(c *spec.Case) bool {
		runs := s.skipped[c.Name] == ""
		dealt[runs]++
		return (dealt[runs]-1)%count != index-1
	})
	s.shard = fmt.Sprintf("%d/%d", index, count)
	return nil
}

// ExpectFailures reads a known-failures file. A case that it lists must fail:
// it is then [Known], and if it passes it is [Failed]. Call it before [Suite.Shard].
func (s *Suite) ExpectFailures(file string) error {
	names := make([]string, len(s.Cases))
	for i, c := range s.Cases {
		names[i] = c.Name
	}
	known, err := spec.ReadKnownFailures(file, names)
	if err == nil {
		s.known = known
	}
	return err
}
