package web_test

import (
	"testing"

	"github.com/pikit-dev/pikit/runtime/internal/parity"
)

func TestWebMatchesNode(t *testing.T) { parity.Run(t) }
