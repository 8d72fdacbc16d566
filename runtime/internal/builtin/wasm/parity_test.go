package wasm_test

import (
	"testing"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/parity"
)

func TestWebAssemblyMatchesNode(t *testing.T) { parity.Run(t) }
