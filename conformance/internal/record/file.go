package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/conformance/internal/match"
	"github.com/pikit-dev/pikit/runtime/files"
	"github.com/pikit-dev/pikit/spec"
)

// Change gives a step new expectations. A key with no value is removed.
type Change struct {
	Step *spec.Step
	Keys *api.Object
}

// result returns the whole step as the change leaves it.
func (c Change) result() *api.Object { return match.Merged(c.Step.Document(), c.Keys) }

// Apply changes steps in the text of a case file, and leaves its comments and all other lines as they are.
func Apply(dialect *spec.Spec, name string, data []byte, changes []Change) ([]byte, error) {
	before, err := dialect.ParseCases(name, data)
	if err != nil {
		return nil, err
	}
	text := string(files.Text(data))
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	// From the last up, so that the places of the others still hold.
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(b.Step.Pos.Line, a.Step.Pos.Line) })
	for _, change := range changes {
		if lines, err = edit(lines, change); err != nil {
			return nil, err
		}
	}
	ender := "\n"
	if strings.Contains(text, "\r\n") {
		ender = "\r\n"
	}
	edited := []byte(strings.Join(lines, ender))
	if after, err := dialect.ParseCases(name, edited); err != nil || !isAsMeant(before, after, changes) {
		return nil, fmt.Errorf("%s: its steps cannot be rewritten; %s", name, advice)
	}
	return edited, nil
}

const advice = `begin each step that is recorded on a line of its own, with "- " and no anchor`

// isAsMeant compares a file's cases before and after an edit. It catches YAML that editing by lines gets wrong.
func isAsMeant(before, after []*spec.Case, changes []Change) bool {
	return slices.EqualFunc(before, after, func(old, edited *spec.Case) bool {
		meant := old.Document()
		steps := meant.List("cases")[0].(*api.Object).List("steps")
		for _, change := range changes {
			i := slices.IndexFunc(old.Steps, func(s *spec.Step) bool { return s.Pos.Line == change.Step.Pos.Line })
			if i >= 0 {
				steps[i] = change.result()
			}
		}
		return api.Equal(meant, edited.Document())
	})
}

func depth(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

// extent returns where the lines end that belong to the one at first: those for which inside holds.
func extent(lines []string, first int, inside func(line string) bool) (end int) {
	end = first + 1
	for i := end; i < len(lines) && (isBlank(lines[i]) || inside(lines[i])); i++ {
		if inside(lines[i]) && strings.TrimSpace(lines[i]) != "" {
			end = i + 1
		}
	}
	return end
}

func edit(lines []string, change Change) ([]string, error) {
	first := change.Step.Pos.Line - 1
	if first >= len(lines) || !strings.HasPrefix(strings.TrimSpace(lines[first]), "- ") {
		return nil, fmt.Errorf("%s: the step cannot be rewritten; %s", change.Step.Pos, advice)
	}
	dash := depth(lines[first])
	column := dash + 1 + depth(lines[first][dash+1:])
	indent := strings.Repeat(" ", column)
	end := extent(lines, first, func(line string) bool { return depth(line) > dash })
	step := slices.Clone(lines[first:end])
	step[0] = indent + step[0][column:]

	if step[0][column] == '{' {
		step = append(YAML(change.result(), indent), commentsOf(step, indent)...)
	} else {
		for key := range change.Keys.All() {
			step = withoutKey(step, indent, key)
		}
		step = append(step, YAML(change.Keys, indent)...)
	}
	step[0] = lines[first][:column] + step[0][column:]
	return slices.Replace(lines, first, end, step...), nil
}

func withoutKey(step []string, indent, key string) []string {
	first := slices.IndexFunc(step, func(line string) bool { return strings.HasPrefix(line, indent+key+":") })
	if first < 0 {
		return step
	}
	end := extent(step, first, func(line string) bool {
		return depth(line) > len(indent) || strings.HasPrefix(line, indent+"-") || strings.HasPrefix(line, indent+"]")
	})
	return slices.Replace(step, first, end, commentsOf(step[first:end], indent)...)
}

// commentsOf returns the comments of lines that are about to be replaced, so that they are not lost.
func commentsOf(lines []string, indent string) (comments []string) {
	for _, t := range lexer.Tokenize(strings.Join(lines, "\n")) {
		if t.Type == token.CommentType {
			comments = append(comments, indent+"#"+t.Value)
		}
	}
	return comments
}
