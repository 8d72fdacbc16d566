// Package guarded moves the command into a guarded process.
//
// It does so while packages are still being initialized, and imports little so
// that its turn comes early. The parent then never pays for goja, esbuild and
// the rest, which is a sixth of the time that loading an extension takes.
package guarded

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/runtime/guard"
)

// APIKeyVariable holds the key of the model's endpoint.
const APIKeyVariable = "PIKIT_API_KEY"

// APIKey is that key. [Enter] moves it here from the environment, so that no extension or program finds it there.
var APIKey string

const (
	memoryVariable = "PIKIT_MEMORY_MIB"
	dumpVariable   = "PIKIT_CRASH_DUMP"
)

func init() {
	// A test binary, which must stay as it is, has only flags.
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		_, _ = Enter() // a later call returns the same result, and reports any error
	}
}

// Enter returns the command's context in the guarded process. In the parent it
// exits as that process did, and returns only to say that it crashed.
var Enter = sync.OnceValues(func() (inside context.Context, err error) {
	var options guard.Options
	if text := os.Getenv(memoryVariable); text != "" {
		mebibytes, err := strconv.ParseUint(text, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("%s must be a number of MiB, not %q", memoryVariable, text)
		}
		options.MemoryLimit = int64(mebibytes) << 20
	}
	if os.Getenv(dumpVariable) != "" {
		options.Dump = func(text string) { fmt.Fprint(os.Stderr, text) }
	}
	guard.Conceal(APIKeyVariable)
	code, err := guard.Run(options, func(ctx context.Context) int {
		inside, APIKey = ctx, strings.TrimSpace(os.Getenv(APIKeyVariable))
		_ = os.Unsetenv(APIKeyVariable) // it cannot fail for a valid name
		return 0
	})
	if inside == nil && err == nil {
		os.Exit(code)
	}
	return inside, err
})
