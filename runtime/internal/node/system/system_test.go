package system_test

import (
	"runtime"
	"testing"

	"github.com/pikit-dev/pikit/runtime/internal/parity"
)

func TestModulesMatchNode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the scripts use a POSIX shell, modes and links")
	}
	parity.Run(t)
}
