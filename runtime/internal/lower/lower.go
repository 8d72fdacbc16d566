// Package lower holds the esbuild settings that turn current JavaScript and
// TypeScript into what goja can run.
package lower

import (
	"bytes"
	"errors"
	"fmt"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

// Target is the newest edition of the language that goja mostly has.
const Target = esbuild.ES2022

// Supported turns off what goja lacks of [Target].
func Supported() map[string]bool {
	return map[string]bool{
		"async-generator": false, "for-await": false, "using": false,
		"dynamic-import": false, "decorators": false,
	}
}

// Mend corrects esbuild's async generator helper, which otherwise drops a
// finally block at its first await after a break.
func Mend(code []byte) []byte {
	return bytes.Replace(code, []byte(`k === "return" ? k`), []byte(`k === "return" && v[1] ? k`), 1)
}

// Failure joins esbuild's messages into one error, each with its file and line.
func Failure(messages []esbuild.Message) error {
	var failures []error
	for _, m := range messages {
		if at := m.Location; at != nil {
			failures = append(failures, fmt.Errorf("%s:%d:%d: %s", at.File, at.Line, at.Column+1, m.Text))
		} else {
			failures = append(failures, errors.New(m.Text))
		}
	}
	return errors.Join(failures...)
}
