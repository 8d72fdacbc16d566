//go:build unix

package conformance_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pikit-dev/pikit/conformance"
	"github.com/pikit-dev/pikit/spec"
)

// answering is a shell loop that says yes to every RPC command, and does nothing else.
const answering = `while read -r line; do
	id=${line#*'"id":"'}; printf '{"type":"response","id":"%s","success":true}\n' "${id%%'"'*}"
done`

// shell is a program whose $0 is a file for its notes, with the kit's flags as its arguments.
func shell(t *testing.T, script string) (program []string, notes func() string) {
	file := filepath.Join(t.TempDir(), "notes")
	return []string{"sh", "-c", `[ "$1" = --version ] && { echo 1.2.3; exit; }; ` + script, file}, func() string {
		text, _ := os.ReadFile(file)
		return string(text)
	}
}

func saved(t *testing.T, name, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return file
}

const twoQuietCases = `
version: 1
cases:
  - {name: one, rule: r, proves: presence, steps: [{rpc: get_state}]}
  - {name: two, rule: r, proves: presence, steps: [{rpc: get_state}]}`

func TestAProgramGetsNoneOfTheUsersSettingsOrKeys(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PI_CODING_AGENT_DIR", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("OPENAI_API_KEY", "the-users-key")
	program, notes := shell(t, `{ env; pwd; } > "$0"; touch "$HOME/mark" "$PI_CODING_AGENT_DIR/mark" || exit; `+answering)
	got := runs(t, "upstream", program, saved(t, "cases.yaml", twoQuietCases)).Run(t.Context(), nil, conformance.Options{})
	if got.Passed != 2 || got.Runtime != "sh 1.2.3" && got.Runtime != "notes 1.2.3" {
		t.Errorf("got %+v", got)
	}
	if left, _ := os.ReadDir(home); len(left) > 0 || strings.Contains(notes(), home) || strings.Contains(notes(), "the-users-key") {
		t.Errorf("the user's home holds %v, and the program saw\n%s", left, notes())
	}
	scratch := regexp.MustCompile(`(?m)^HOME=(.*)`).FindStringSubmatch(notes())
	if _, err := os.Stat(scratch[1]); !os.IsNotExist(err) {
		t.Errorf("%s is left behind", scratch[1])
	}
}

func TestAProfileSaysHowAProgramIsStarted(t *testing.T) {
	for reuse, starts := range map[string]int{"true": 1, "false": 2} {
		profile := saved(t, "mine.yaml", `
version: 1
name: mine
extends: upstream
cli:
  flags: {--offline: [], --no-skills: [--skills, none]}
  add: [--quiet]
  env: {MY_HOME: $agent}
  settings: {theme: dark}
  files: {$agent/config.yml: $settings}
  reuse: `+reuse)
		program, notes := shell(t, `echo "$* $(cat "$MY_HOME/config.yml")" >> "$0"; `+answering)
		got := runs(t, profile, program, saved(t, "cases.yaml", twoQuietCases)).Run(t.Context(), nil, conformance.Options{})
		line := `--mode rpc --no-session --no-extensions --skills none .* -e \S+/probe.ts --quiet \{"theme":"dark"\}\n`
		if found := regexp.MustCompile(line).FindAllString(notes(), -1); got.Passed != 2 || len(found) != starts {
			t.Errorf("with reuse: %s, %d cases passed and it was started as\n%s", reuse, got.Passed, notes())
		}
	}
}

func TestAHangingProgramIsAskedToEndBeforeItIsKilled(t *testing.T) {
	program, notes := shell(t, `trap 'sleep 0.2; echo {}; echo cleaned up > "$0"; exit' TERM; sleep 300 & wait`)
	suite := only(t, runs(t, "upstream", program), "runs/loop/order")
	got := suite.Run(t.Context(), nil, conformance.Options{Timeout: time.Second}).Cases[0]
	if got.Failure == nil || got.Failure.Cause != conformance.Hang || notes() != "cleaned up\n" {
		t.Errorf("got %+v, and the notes %q", got.Failure, notes())
	}
}

func TestAProgramThatRefusesTheFlagsStopsTheRun(t *testing.T) {
	program, _ := shell(t, `echo unknown flag --offline >&2; exit 2`)
	got := runs(t, "upstream", program).Run(t.Context(), nil, conformance.Options{})
	if got.Failed != 3 || got.Passed != 0 || !strings.Contains(got.Stopped, "cli.flags") || !strings.Contains(got.Cases[0].Failure.Stderr, "unknown flag") {
		t.Errorf("%d failed, %d passed: %s", got.Failed, got.Passed, got.Stopped)
	}
}

// A program that only says yes must pass nothing that claims to prove something.
func TestEveryBuiltInRunCanFail(t *testing.T) {
	program, _ := shell(t, answering)
	suite := runs(t, "upstream", program)
	got := suite.Run(t.Context(), nil, conformance.Options{Timeout: 300 * time.Millisecond, Workers: 16})
	for _, c := range got.Cases {
		// That one holds that nothing happens.
		if c.Status != conformance.Failed && c.Name != "runs/aborts/while-idle" {
			t.Errorf("%s: %s", c.Name, c.Status)
		}
	}
}

func TestFlakyAndAbsentCases(t *testing.T) {
	program, _ := shell(t, answering)
	cases := saved(t, "cases.yaml", `
version: 1
cases:
  - {name: flaky/passes, rule: r, steps: [{rpc: get_state}]}
  - {name: flaky/fails, rule: r, steps: [{rpc: get_state, result: 1}]}
  - {name: absent/fails, rule: r, about: input, when: {fires: [input]}, steps: [{rpc: get_state, result: 1}]}
  - {name: absent/passes, rule: r, about: ctx.fork, steps: [{rpc: get_state}]}
  - {name: needs-what-is-absent, rule: r, when: {fires: [input]}, steps: [{rpc: get_state}]}
  - {name: on-the-wire, rule: r, extension: "export default () => {}", steps: [{tool: a}]}`)
	suite := runs(t, "oh-my-pi", program, cases)
	if err := suite.ExpectFailures(saved(t, "known.yaml", "version: 1\nflaky: {flaky/*: It depends on timing.}")); err != nil {
		t.Fatal(err)
	}
	got := suite.Run(t.Context(), nil, conformance.Options{})
	want := []string{"flaky/passes passed", "flaky/fails flaky", "absent/fails known", "absent/passes failed", "on-the-wire skipped"}
	if !slices.Equal(statuses(got), want) || got.Proofs[spec.ProvesRun] != (conformance.Share{Passed: 1, Cases: 4}) {
		t.Errorf("got %v, %v", statuses(got), got.Proofs)
	}
}

func TestTheKnownFailuresOfOhMyPiNameItsCases(t *testing.T) {
	if err := runs(t, "oh-my-pi", []string{"sh"}).ExpectFailures("oh-my-pi"); err != nil {
		t.Error(err)
	}
}

// A profile selects a scenario by its conditions alone.
func TestWholeRunsNameTheMembersAndEventsThatTheyUse(t *testing.T) {
	dialect, err := spec.Builtin("pi")
	if err != nil {
		t.Fatal(err)
	}
	scenarios := 0
	for _, c := range runs(t, "upstream", []string{"sh"}).Cases {
		if c.About.Text != "" {
			continue
		}
		scenarios++
		named := append(spec.Texts(slices.Concat(c.Covers, c.When.Supported, c.When.Fires)), c.When.Folds.Keys()...)
		var used []string
		for _, found := range regexp.MustCompile(`pi\.on\("(\w+)"|\b((?:pi|ctx)(?:\.\w+)+)`).FindAllStringSubmatch(c.Extension, -1) {
			used = append(used, found[1]+found[2])
		}
		for _, name := range used {
			_, isEvent := dialect.Events.Get(name)
			if (isEvent || slices.Contains(dialect.MemberIDs(), name)) && !slices.Contains(named, name) {
				t.Errorf("%s: %s uses %s, and does not name it", c.Pos, c.Name, name)
			}
		}
	}
	if scenarios < 100 {
		t.Errorf("there are only %d scenarios", scenarios)
	}
}
