package cli

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pikit-dev/pikit/conformance"
	formats "github.com/pikit-dev/pikit/conformance/report"
	"github.com/pikit-dev/pikit/runtime/files"
)

func conformReportCommand() *cobra.Command {
	var output reportFlags
	command := &cobra.Command{
		Use:   "report FILE.json...",
		Short: "Join shards, and compare runtimes, from their JSON reports",
		Long: "Report joins the shards of each run, and writes the runs side by side.\n" +
			"Its exit code does not depend on what the reports say.",
		Example: "  pikit conform report ours.json theirs.json --report matrix.html",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, files []string) error {
			if err := output.check(command); err != nil {
				return err
			}
			reports, err := formats.Read(files...)
			if err != nil {
				return err
			}
			return output.write(command, reports...)
		},
	}
	output.add(command)
	return command
}

// reportFlags say where reports go, and in which formats.
type reportFlags struct {
	format string
	files  []string
}

func formatsByExtension() map[string]formats.Format {
	return map[string]formats.Format{
		".txt": formats.Text, ".json": formats.JSON, ".xml": formats.JUnit, ".md": formats.Markdown,
		".html": formats.HTML,
	}
}

func formatOfFile(file string) formats.Format {
	return formatsByExtension()[strings.ToLower(filepath.Ext(file))]
}

func (f *reportFlags) add(command *cobra.Command) {
	command.Flags().StringVar(&f.format, "format", string(formats.Text),
		"what to print: text, json, junit, markdown or html")
	command.Flags().StringArrayVar(&f.files, "report", nil,
		"also write a .txt, .json, .xml (JUnit), .md or .html `file` (repeatable)")
	addJSONFlag(command)
	command.MarkFlagsMutuallyExclusive("format", "json")
}

// check comes before a run, so that a slip of the hand does not cost one.
func (f *reportFlags) check(command *cobra.Command) error {
	if !slices.Contains(slices.Collect(maps.Values(formatsByExtension())), formats.Format(f.format)) {
		return usagef("--format takes text, json, junit, markdown or html, not %q", f.format)
	}
	for _, file := range f.files {
		if formatOfFile(file) == "" {
			return usagef("--report: %q must end in .txt, .json, .xml, .md or .html", file)
		} else if info, err := os.Stat(file); err == nil && info.IsDir() {
			return usagef("--report: %q is a folder", file)
		} else if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
	}
	if formats.Format(f.format) == formats.JSON { // so that an error is JSON too
		return command.Flag("json").Value.Set("true")
	}
	return nil
}

func (f *reportFlags) writeFiles(reports ...*conformance.Report) error {
	for _, file := range f.files {
		var content bytes.Buffer
		if err := formats.Write(&content, formatOfFile(file), reports...); err != nil {
			return err
		} else if err := files.Write(file, content.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (f *reportFlags) write(command *cobra.Command, reports ...*conformance.Report) error {
	if err := f.writeFiles(reports...); err != nil {
		return err
	}
	format := formats.Format(f.format)
	if wantsJSON(command) {
		format = formats.JSON
	}
	return formats.Write(command.OutOrStdout(), format, reports...)
}

// caseProgress keeps a count on a terminal's last line, and names each case if asked to.
type caseProgress struct {
	out                 io.Writer
	live, verbose       bool
	total, done, failed int
}

func newCaseProgress(out io.Writer, total int, verbose bool) *caseProgress {
	return &caseProgress{out: out, live: isTerminal(out), verbose: verbose, total: total}
}

func (p *caseProgress) add(result conformance.Result) {
	p.done++
	if result.Status == conformance.Failed {
		p.failed++
	}
	p.clear()
	if p.verbose || p.live && result.Status == conformance.Failed {
		fmt.Fprintf(p.out, "[%d/%d] %s %s (%d ms)\n", p.done, p.total, result.Status, oneLine(result.Name),
			result.Milliseconds)
	}
	if p.live {
		fmt.Fprintf(p.out, "%d of %d cases, %d failed", p.done, p.total, p.failed)
	}
}

func (p *caseProgress) clear() {
	if p.live {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}
