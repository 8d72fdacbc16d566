package system_test

import (
	"runtime"
	"testing"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/parity"
)

func TestModulesMatchNode(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the recordings hold Linux's error numbers and events")
	}
	parity.Run(t)
}
