package conformance

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pikit-dev/pikit/conformance/internal/peer"
	"github.com/pikit-dev/pikit/runtime/files"
	"github.com/pikit-dev/pikit/spec"
)

// This file finds the lines of a case's extensions that bear on a failure.

const (
	// mostQuoted is the size up to which a report holds a whole file, and mostSearched that up to which it is read.
	mostQuoted   = 8 << 10
	mostSearched = 4 << 20
	// mostLines is how many lines of one file a failure shows.
	mostLines = 12
)

func sources(c *spec.Case, fault *peer.Failure) (all []Source) {
	add := func(name, text string) {
		file := Source{Name: name, Excerpt: excerpt(text, linesThatMatter(name, text, c, fault))}
		if len(text) <= mostQuoted {
			file.Text = text
		}
		all = append(all, file)
	}
	for _, file := range c.Sources() {
		add(file.Key, file.Value)
	}
	for i, path := range c.Paths() {
		if !filepath.IsAbs(path) {
			continue
		} else if text, err := files.ReadText(path, mostSearched); err == nil {
			add(c.Load[i], string(text))
		}
	}
	return all
}

// linesThatMatter gives those that a stack trace names, and then those that name what the step asked for.
func linesThatMatter(name, text string, c *spec.Case, fault *peer.Failure) (lines []int) {
	inStack := regexp.MustCompile(regexp.QuoteMeta(filepath.Base(name)) + `:(\d+)`)
	for _, found := range inStack.FindAllStringSubmatch(fault.Trace+fault.Stderr+fault.Message, mostLines) {
		line, _ := strconv.Atoi(found[1])
		lines = append(lines, line-1, line, line+1)
	}
	if fault.Step == 0 {
		return lines
	}
	names, number := namesIn(c.Steps[fault.Step-1]), 0
	for line := range strings.Lines(text) {
		number++
		isQuoted := func(name string) bool {
			return strings.Contains(line, `"`+name+`"`) || strings.Contains(line, "'"+name+"'")
		}
		if slices.ContainsFunc(names, isQuoted) ||
			strings.Contains(fault.Diff, "seen") && strings.Contains(line, "see(") {
			lines = append(lines, number, number+1, number+2)
		}
	}
	return lines
}

// namesIn returns the tools, commands and events that a step is about.
func namesIn(step *spec.Step) []string {
	names := []string{step.Tool, step.Command, step.Emit}
	for _, reply := range step.Model {
		for _, call := range reply.Calls {
			names = append(names, call.Tool)
		}
	}
	for _, item := range step.Events {
		names = append(names, spec.ItemName(item))
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// excerpt numbers the first few of the chosen lines, in the order of the file.
func excerpt(text string, chosen []int) string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	var shown []int
	for _, number := range chosen {
		if number >= 1 && number <= len(lines) && len(shown) < mostLines && !slices.Contains(shown, number) {
			shown = append(shown, number)
		}
	}
	var out strings.Builder
	for _, number := range slices.Sorted(slices.Values(shown)) {
		fmt.Fprintf(&out, "%3d  %.200s\n", number, strings.TrimRight(lines[number-1], "\r"))
	}
	return out.String()
}
