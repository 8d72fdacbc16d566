package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/pikit-dev/pikit/api"
)

func addJSONFlag(command *cobra.Command) {
	command.Flags().Bool("json", false, "print one JSON value")
}

func wantsJSON(command *cobra.Command) bool {
	set, err := command.Flags().GetBool("json")
	return set && err == nil
}

// printJSON prints v as the command's one JSON value. Nil slices come out as [].
func printJSON(command *cobra.Command, v any) error {
	text, err := api.MarshalIndented(v)
	if err == nil {
		_, err = command.OutOrStdout().Write(text)
	}
	return err
}

// finish prints JSON if that was asked for and text otherwise, and ends with a finding if there is one.
func finish(command *cobra.Command, v any, found bool, text func(out io.Writer)) error {
	var err error
	if wantsJSON(command) {
		err = printJSON(command, v)
	} else {
		out := &checkedWriter{Writer: command.OutOrStdout()}
		text(out)
		err = out.err
	}
	if err == nil && found {
		return errFinding
	}
	return err
}

// checkedWriter remembers its first failure, so that printing need not check each line.
type checkedWriter struct {
	io.Writer
	err error
}

func (w *checkedWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	w.err = cmp.Or(w.err, err)
	return n, err
}

// printable spells out the control characters in an extension's text, so that it cannot drive the terminal.
func printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// forOutput is [printable] for a terminal. A file or a pipe gets a result as it is.
func forOutput(stream io.Writer, text string) string {
	if isTerminal(stream) {
		return printable(text)
	}
	return text
}

// oneLine is [printable] for a table's cell.
func oneLine(text string) string { return printable(strings.Join(strings.Fields(text), " ")) }

// printableWriter applies [printable] to what extensions print.
type printableWriter struct{ io.Writer }

func (w printableWriter) Write(data []byte) (int, error) {
	_, err := io.WriteString(w.Writer, printable(string(data)))
	return len(data), err
}

func isTerminal(stream any) bool {
	if checked, ok := stream.(*checkedWriter); ok {
		stream = checked.Writer
	}
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// shortPath writes a path below the working directory relative to it.
func shortPath(path string) string {
	if cwd, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(cwd, path); err == nil && filepath.IsLocal(relative) {
			path = relative
		}
	}
	return oneLine(path)
}

func printDiagnostic(out io.Writer, prefix string, d api.Diagnostic) {
	label := strings.TrimSpace(d.Kind + " " + d.Member)
	if d.Count > 1 {
		label += fmt.Sprintf(" (%d times)", d.Count)
	}
	fmt.Fprintf(out, "%s%s: %s\n", prefix, oneLine(label), strings.ReplaceAll(printable(d.Message), "\n", "\n    "))
	for line := range strings.Lines(d.Stack) {
		if frame, ok := strings.CutPrefix(strings.TrimSpace(line), "at "); ok {
			fmt.Fprintln(out, "    at", oneLine(frame))
		}
	}
}

// shellLine joins words so that they can be pasted into a shell.
func shellLine(words ...string) string {
	plain, quoted := regexp.MustCompile(`^[\w./:=@%+,-]+$`), slices.Clone(words)
	for i, word := range words {
		if !plain.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
