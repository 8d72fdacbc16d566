package sidecar_test

import (
	"context"
	"log/slog"
	"os"
	"testing"

	"go.uber.org/goleak"

	"github.com/pikit-dev/pikit/runtime/guard"
	"github.com/pikit-dev/pikit/runtime/sidecar"
)

// ownSidecar starts the test binary as a sidecar.
var ownSidecar = []string{os.Args[0], "sidecar"}

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	if len(os.Args) == 2 && os.Args[1] == ownSidecar[1] {
		os.Exit(must(guard.Run(guard.Options{}, func(ctx context.Context) int {
			return must(0, sidecar.Serve(ctx, os.Stdin, os.Stdout, sidecar.Options{Output: os.Stderr}))
		})))
	}
	// regexp2 keeps one clock for the process, which stops by itself.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
