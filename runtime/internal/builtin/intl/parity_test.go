package intl_test

import (
	"testing"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/parity"
)

func TestIntlMatchesNode(t *testing.T) { parity.Run(t) }
