package conformance_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pikit-dev/pikit/conformance"
	"github.com/pikit-dev/pikit/spec"
)

func statuses(r *conformance.Report) (all []string) {
	for _, c := range r.Cases {
		all = append(all, c.Name+" "+string(c.Status))
	}
	return all
}

func TestWorkersKeepTheOrderAndAMismatchKeepsTheRuntime(t *testing.T) {
	var starts atomic.Int32
	counted := func(ctx context.Context, in io.Reader, out, stderr io.Writer) error {
		starts.Add(1)
		return ours(ctx, in, out, stderr)
	}
	suite := only(t, load(t, "pi", "", "testdata/cases"), "wrong/answer", "echo/one", "echo/two", "echo/three")
	heard := 0
	got := suite.Run(t.Context(), counted,
		conformance.Options{Workers: 2, Progress: func(conformance.Result) { heard++ }})
	diff := cmp.Diff([]string{"wrong/answer failed", "echo/one passed", "echo/two passed", "echo/three passed"},
		statuses(got))
	if diff != "" {
		t.Error(diff)
	}
	if starts.Load() > 2 || heard != 4 {
		t.Errorf("%d starts and %d reports of progress", starts.Load(), heard)
	}
	if want := "result.details.n\n- want nothing\n+ got  null\n"; got.Cases[0].Failure.Diff != want {
		t.Errorf("the difference is %q, want %q", got.Cases[0].Failure.Diff, want)
	}
}

func TestFilteredCasesAreSkippedNotPassed(t *testing.T) {
	suite := load(t, "pi", "", "testdata/cases")
	if err := suite.Only("one$", "^echo/t"); err != nil {
		t.Fatal(err)
	} else if err := suite.Skip("three"); err != nil {
		t.Fatal(err)
	}
	got := suite.Run(t.Context(), ours, conformance.Options{})
	diff := cmp.Diff([]string{"echo/one passed", "echo/two passed", "echo/three skipped", "wrong/answer skipped"},
		statuses(got))
	if diff != "" || !got.OK() {
		t.Error(diff, got.OK())
	}
}

func TestShardsHoldEveryCaseOnceAndEvenly(t *testing.T) {
	whole := load(t, "pi", "")
	if err := whole.Skip("^members/"); err != nil {
		t.Fatal(err)
	}
	for _, count := range []int{1, 2, 7, len(whole.Cases) + 1} {
		seen, sizes := map[string]int{}, []int{}
		for index := 1; index <= count; index++ {
			shard := *whole
			shard.Cases = slices.Clone(whole.Cases)
			if err := shard.Shard(index, count); err != nil {
				t.Fatal(err)
			}
			for _, c := range shard.Cases {
				seen[c.Name]++
			}
			sizes = append(sizes, len(shard.Selected()))
		}
		if i := slices.IndexFunc(whole.Cases, func(c *spec.Case) bool { return seen[c.Name] != 1 }); i >= 0 {
			t.Errorf("%d shards hold %s %d times", count, whole.Cases[i].Name, seen[whole.Cases[i].Name])
		} else if slices.Max(sizes)-slices.Min(sizes) > 1 {
			t.Errorf("the shards run %v cases", sizes)
		}
	}
}

func TestKnownFailures(t *testing.T) {
	file := filepath.Join(t.TempDir(), "known.yaml")
	if err := os.WriteFile(file,
		[]byte("\ufeffversion: 1\r\nfailures:\r\n  wrong/*: It is meant to.\r\n  echo/two: It used to.\r\n"),
		0o644); err != nil {
		t.Fatal(err)
	}
	suite := load(t, "pi", "", "testdata/cases")
	if err := suite.ExpectFailures(file); err != nil {
		t.Fatal(err)
	}
	got := suite.Run(t.Context(), ours, conformance.Options{})
	diff := cmp.Diff([]string{"echo/one passed", "echo/two failed", "echo/three passed", "wrong/answer known"},
		statuses(got))
	if diff != "" {
		t.Fatal(diff)
	}
	if got.OK() || got.Cases[1].Failure.Cause != conformance.Fixed || got.Cases[3].Reason != "It is meant to." {
		t.Errorf("got %+v", got)
	}
}

func TestExportedCasesReadBackTheSame(t *testing.T) {
	suite, dir := load(t, "pi", "headless"), filepath.Join(t.TempDir(), "new")
	if err := suite.Export(dir); err != nil {
		t.Fatal(err)
	}
	var files []string
	for _, c := range suite.Cases {
		files = append(files, filepath.Join(dir, c.Name, "case.json"))
	}
	again := load(t, "pi", "headless", files...)
	for i, c := range suite.Cases {
		if diff := cmp.Diff(c.Document().String(), again.Cases[i].Document().String()); diff != "" {
			t.Errorf("%s: %s", c.Name, diff)
		}
	}
	// A field that the export loses is lost on both sides above, so some must also be run.
	got := only(t, again, "folds/stalled-gate-blocks", "prompts/signal-dismisses",
		"bus/failing-listener-is-passed-over").Run(t.Context(), ours, conformance.Options{})
	if got.Passed != 3 {
		t.Errorf("got %v", statuses(got))
	}
	source, _ := os.ReadFile(filepath.Join(dir, "events/order/first.ts"))
	if !strings.Contains(string(source), "first b") {
		t.Errorf("a case's file holds %q", source)
	}
	if err := suite.Export(dir); err == nil {
		t.Error("a second export overwrote the first")
	}
}

func ExampleSuite_Run() {
	suite, err := conformance.Load("pi", "desktop")
	if err == nil {
		err = suite.Only("^folds/first-block$")
	}
	if err != nil {
		fmt.Println(err)
		return
	}
	// For a program, pass conformance.Command("./my-runtime") in the place of ours.
	outcome := suite.Run(context.Background(), ours, conformance.Options{})
	fmt.Println(outcome.Passed, "passed,", outcome.Failed, "failed")
	// Output: 1 passed, 0 failed
}
