package coretools

import (
	"context"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pi"
	"github.com/pikit-dev/pikit/runtime/internal/values/pattern"
)

// longestEscape bounds what is held back of a terminal's escape sequence that has not ended.
const longestEscape = 4096

var (
	// forTerminal matches escape sequences, and the control characters other than tab and line feed.
	forTerminal   = pattern.Lazy(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(?:\a|\x1b\\))|[\x00-\x08\x0b-\x1f]`)
	unendedEscape = pattern.Lazy(`\x1b(?:\[[0-?]*[ -/]*|\][^\a\x1b]*\x1b?)?$`)
)

// plainText passes on what a command prints, less what is meant for a terminal.
type plainText struct {
	onText func(string)
	held   string
}

func (p *plainText) Write(data []byte) (int, error) {
	text := p.held + string(data)
	p.held = unendedEscape().FindString(text[max(0, len(text)-longestEscape):])
	p.pass(strings.TrimSuffix(text, p.held))
	return len(data), nil
}

func (p *plainText) pass(text string) {
	text = forTerminal().ReplaceAllString(text, "")
	if text != "" {
		p.onText(text)
	}
}

// RunForUser gathers the output of a command that the user typed, and passes it to onText as it comes.
// run gives a nil code for a command that has none. If ctx ends, the result is marked as cancelled.
func RunForUser(
	ctx context.Context, run func(output io.Writer) (code *float64, err error), onText func(string),
) (stubs.BashResult, error) {
	printed := &output{}
	plain := &plainText{onText: func(text string) {
		_, _ = printed.Write([]byte(text)) // it accepts every write
		onText(text)
	}}
	decoder := transform.NewWriter(plain, unicode.UTF8.NewDecoder())
	code, err := run(decoder)
	_ = decoder.Close()
	plain.pass(plain.held)
	printed.close()
	if ctx.Err() != nil {
		code, err = nil, nil
	}
	shown, details := printed.snapshot()
	return stubs.BashResult{
		Output: shown.Content, ExitCode: code, Cancelled: ctx.Err() != nil, Truncated: shown.Truncated,
		FullOutputPath: details.Text("fullOutputPath"), FullOutputError: details.Text("fullOutputError"),
	}, err
}
