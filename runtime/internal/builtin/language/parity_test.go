package language_test

import (
	"testing"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/parity"
)

func TestLanguageMatchesNode(t *testing.T) { parity.Run(t) }
