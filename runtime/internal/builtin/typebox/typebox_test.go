package typebox_test

import (
	"testing"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/parity"
)

func TestAgainstRealTypeBox(t *testing.T) { parity.Run(t) }
