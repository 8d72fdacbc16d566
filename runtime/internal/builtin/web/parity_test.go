package web_test

import (
	"net/http/httptest"
	"testing"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/parity"
)

func TestWebMatchesNode(t *testing.T) {
	closed := httptest.NewServer(nil)
	t.Setenv("TEST_SERVER", serve(t).URL)
	t.Setenv("TEST_OTHER_SERVER", serve(t).URL)
	t.Setenv("TEST_CLOSED_SERVER", closed.URL)
	closed.Close()
	parity.Run(t)
}
