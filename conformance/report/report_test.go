package report_test

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pikit-dev/pikit/conformance"
	"github.com/pikit-dev/pikit/conformance/report"
)

// hostile is what a runtime might print, or an author call a case.
const hostile = "<script>|</td>\x1b[2J\x00\u202e```\n# heading ]]>"

func sample(runtime string) *conformance.Report {
	r := &conformance.Report{Version: conformance.ReportVersion, Runtime: runtime, Dialect: "pi", Profile: "desktop"}
	r.Add(conformance.Result{Name: "a/passes", Status: conformance.Passed})
	r.Add(conformance.Result{Name: "a/" + hostile, Rule: "The rule. " + hostile, Status: conformance.Failed,
		Failure: &conformance.Failure{
			Cause: conformance.Mismatch, Message: hostile, Step: 2, At: "cases.yaml:9", Diff: "the diff " + hostile,
			Trace:   hostile,
			Sources: []conformance.Source{{Name: "main.ts", Text: hostile, Excerpt: "the source " + hostile}},
			Stderr:  "the stderr " + hostile, Repeat: "the command",
		}})
	r.Add(conformance.Result{Name: "b/skipped", Status: conformance.Skipped, Reason: hostile})
	r.Add(conformance.Result{
		Name: "b/known", Status: conformance.Known, Reason: hostile,
		Failure: &conformance.Failure{Cause: conformance.Hang},
	})
	return r
}

func written(t *testing.T, format report.Format, reports ...*conformance.Report) string {
	t.Helper()
	var out strings.Builder
	if err := report.Write(&out, format, reports...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEveryFormatExplainsAFailureAndCannotDriveATerminal(t *testing.T) {
	for _, format := range []report.Format{report.Text, report.JSON, report.JUnit, report.Markdown, report.HTML} {
		got := written(t, format, sample(hostile))
		for _, part := range []string{
			"The rule.", "cases.yaml:9", "the diff", "the source", "the stderr", "the command", "b/skipped",
		} {
			if !strings.Contains(got, part) {
				t.Errorf("%s lacks %q", format, part)
			}
		}
		if strings.ContainsAny(got, "\x1b\x00") || format != report.JSON && strings.Contains(got, "\u202e") {
			t.Errorf("%s holds a control character", format)
		}
	}
}

func TestJUnitCounts(t *testing.T) {
	stopped := sample("second")
	stopped.Stopped = "interrupted"
	var parsed struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Cases    []struct {
			Failure *string `xml:"failure"`
			Skipped *string `xml:"skipped"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(written(t, report.JUnit, sample(hostile), stopped)), &parsed); err != nil {
		t.Fatal(err)
	}
	if parsed.Tests != 9 || parsed.Failures != 2 || parsed.Errors != 1 || len(parsed.Cases) != 9 {
		t.Fatalf("got %+v", parsed)
	} else if c := parsed.Cases; c[0].Failure != nil || c[1].Failure == nil || c[2].Skipped == nil ||
		c[3].Skipped == nil {
		t.Errorf("got %+v", c)
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	fenced := false
	for line := range strings.Lines(written(t, report.Markdown, sample(hostile))) {
		if strings.HasPrefix(line, "````") {
			fenced = !fenced
		} else if !fenced && (strings.Contains(line, "<script>") || strings.Contains(line, ">|") ||
			strings.HasPrefix(line, "# heading")) {
			t.Errorf("outside a fence: %q", line)
		}
	}
	if fenced {
		t.Error("a fence is left open")
	}
}

func TestHTMLIsOneSelfContainedMatrix(t *testing.T) {
	other := &conformance.Report{Runtime: "other", Profile: "headless"}
	other.Add(conformance.Result{Name: "a/passes", Status: conformance.Passed})
	got := written(t, report.HTML, sample(hostile), other)
	for _, unwanted := range []string{"<script", "<link", "src=", "href=", "url("} {
		if strings.Contains(got, unwanted) {
			t.Errorf("the page holds %s", unwanted)
		}
	}
	rows := strings.Count(got, `<th scope="row">`)
	passes := strings.Count(got, "✓")
	dashes := strings.Count(got, `<td class="quiet">–`)
	if rows != 4 || passes != 2 || dashes != 3 {
		t.Errorf("%d rows, %d passes and %d cells of cases that do not apply", rows, passes, dashes)
	}
}

func TestReadJoinsShardsAndMissesNone(t *testing.T) {
	save := func(runtime, shard string) string {
		r, file := sample(runtime), filepath.Join(t.TempDir(), "report.json")
		r.Shard = shard
		if err := os.WriteFile(file, []byte("\ufeff"+written(t, report.JSON, r)), 0o644); err != nil {
			t.Fatal(err)
		}
		return file
	}
	got, err := report.Read(save("a", "1/2"), save("b", "1/2"), save("a", "2/2"), save("a", ""))
	if err != nil || len(got) != 3 {
		t.Fatal(got, err)
	}
	a, b, whole := got[0], got[1], got[2]
	if a.Passed != 2 || a.Known != 2 || a.Stopped != "" || b.Stopped != "only 1 of 2 shards were given" ||
		whole.Passed != 1 {
		t.Errorf("got %+v\n%+v\n%+v", a, b, whole)
	}
}
