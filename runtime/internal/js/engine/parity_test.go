package engine_test

import (
	"testing"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/parity"
)

func TestLoopMatchesNode(t *testing.T) { parity.Run(t) }
