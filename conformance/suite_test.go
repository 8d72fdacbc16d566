package conformance_test

import (
	"context"
	"io"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/pikit-dev/pikit/conformance"
	"github.com/pikit-dev/pikit/conformance/conformancetest"
	"github.com/pikit-dev/pikit/runtime/sidecar"
	"github.com/pikit-dev/pikit/spec"
)

func ours(ctx context.Context, in io.Reader, out, stderr io.Writer) error {
	return sidecar.Serve(ctx, in, out, sidecar.Options{Output: stderr, Logger: slog.New(slog.DiscardHandler)})
}

func load(t *testing.T, dialect, profile string, paths ...string) *conformance.Suite {
	t.Helper()
	suite, err := conformance.Load(dialect, profile, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return suite
}

// only returns a suite of the named cases, without loading the files again.
func only(t *testing.T, whole *conformance.Suite, names ...string) *conformance.Suite {
	t.Helper()
	part := *whole
	part.Cases = nil
	for _, name := range names {
		i := slices.IndexFunc(whole.Cases, func(c *spec.Case) bool { return c.Name == name })
		if i < 0 {
			t.Fatalf("the profile %s has no case %s", whole.Profile.Name, name)
		}
		part.Cases = append(part.Cases, whole.Cases[i])
	}
	return &part
}

func eachProfile(t *testing.T, test func(t *testing.T, dialect *spec.Spec, profile *spec.Profile)) {
	for _, name := range spec.Dialects(os.DirFS("../spec"), ".") {
		dialect, err := spec.Builtin(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, profile := range dialect.Profiles {
			if profile.Value.Reference && profile.Value.Extends.Text != "" {
				continue // it was measured by whole runs, and promises nothing of the wire
			}
			t.Run(profile.Key, func(t *testing.T) { test(t, dialect, profile.Value) })
		}
	}
}

func TestOurRuntime(t *testing.T) {
	eachProfile(t, func(t *testing.T, dialect *spec.Spec, profile *spec.Profile) {
		if !profile.Reference {
			t.Parallel()
			conformancetest.Run(t, load(t, dialect.Name, profile.Name), ours)
		}
	})
}

// The generated cases show only that a supported member is there.
func TestEverySupportedMemberHasAScenario(t *testing.T) {
	eachProfile(t, func(t *testing.T, dialect *spec.Spec, profile *spec.Profile) {
		covered := map[string]bool{}
		for _, c := range load(t, dialect.Name, profile.Name).Cases {
			for _, id := range c.Covers {
				covered[id.Text] = true
			}
		}
		for _, m := range dialect.Members() {
			// Nobody has written a scenario yet for what a new release of pi has added to its own profile.
			fresh := profile.Reference && m.Since == dialect.Upstream
			if profile.Resolved.Members[m.ID].Works() && !covered[m.ID] && !fresh {
				t.Errorf("no scenario that applies lists %s under covers", m.ID)
			}
		}
	})
}

func TestScenariosUseWhatTheyCover(t *testing.T) {
	eachProfile(t, func(t *testing.T, dialect *spec.Spec, profile *spec.Profile) {
		for _, c := range load(t, dialect.Name, profile.Name).Cases {
			for _, m := range dialect.Members() {
				if !slices.ContainsFunc(c.Covers, func(id spec.Name) bool { return id.Text == m.ID }) {
					continue
				}
				word, used := regexp.MustCompile(`\b`+m.Name+`\b`), false
				for _, file := range c.Sources() {
					used = used || word.MatchString(file.Value)
				}
				if !used {
					t.Errorf("%s: %s covers %s and never uses it", c.Pos, c.Name, m.ID)
				}
			}
		}
	})
}

func TestEveryFoldAndPolicyHasAScenario(t *testing.T) {
	eachProfile(t, func(t *testing.T, dialect *spec.Spec, profile *spec.Profile) {
		checked := map[string]bool{}
		bothWays, err := conformance.Open(conformance.Selection{Dialect: dialect.Name, Profile: profile.Name, Program: []string{os.Args[0]}})
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range bothWays.Cases {
			for _, choice := range slices.Concat(c.When.Folds, c.When.Policies) {
				checked[choice.Key] = true
			}
		}
		for event, rule := range profile.Resolved.Events {
			if rule.Fold != "" && !checked[event] {
				t.Errorf("no scenario checks that %s folds as %s", event, rule.Fold)
			}
		}
		// A reference profile has values that promise nothing, such as a member being absent.
		for policy, value := range profile.Resolved.Policies {
			if !checked[policy] && !profile.Reference {
				t.Errorf("no scenario checks the policy %s: %s", policy, value)
			}
		}
	})
}
