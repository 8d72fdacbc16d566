package pikobot

import (
	"regexp"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/runtime/pikobot/internal/units"
)

// maxID bounds the ids that others choose: of requests, senders, conversations, runs and calls.
const maxID = 200

// nameRule is what one kind of name must look like.
type nameRule struct {
	kind, advice string
	pattern      func() *regexp.Regexp
}

func newNameRule(kind, pattern, advice string) nameRule {
	return nameRule{kind, advice, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

var (
	moduleName = newNameRule("module id", `^[a-z][a-z0-9-]{2,47}$`,
		"3 to 48 lower-case letters, digits and dashes, beginning with a letter")
	toolName = newNameRule("tool name", `^[a-z][a-z0-9_]{0,63}$`,
		"up to 64 lower-case letters, digits and underscores, beginning with a letter")
	routeName = newNameRule("route name", `^[a-z][a-z0-9.-]{0,79}$`,
		"up to 80 lower-case letters, digits, dots and dashes, beginning with a letter")
	secretName  = newNameRule("secret name", `^[-a-zA-Z0-9.]{1,64}$`, "up to 64 letters, digits, dots and dashes")
	channelName = newNameRule("channel id", `^[a-z][a-z0-9-]{0,47}$`,
		"up to 48 lower-case letters, digits and dashes, beginning with a letter")
	workflowName = newNameRule("id", `^[a-z][a-z0-9-]{0,63}$`,
		"up to 64 lower-case letters, digits and dashes, beginning with a letter")
)

func (r nameRule) check(name string) error {
	if !r.pattern().MatchString(name) {
		return invalid("%.100q is not a valid %s; use %s", name, r.kind, r.advice)
	}
	return nil
}

// checkLength refuses text that is empty or too long.
func checkLength(what, text string, longest int) error {
	if length := units.Len(text); length == 0 || length > longest {
		return invalid("%s must have 1 to %d characters, not %d", what, longest, length)
	}
	return nil
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
