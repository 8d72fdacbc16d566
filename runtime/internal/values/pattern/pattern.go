// Package pattern holds regular expressions that cost a program's start nothing.
package pattern

import (
	"regexp"
	"sync"
)

// Lazy returns a function that compiles text at its first call.
func Lazy(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}
