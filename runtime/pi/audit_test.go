package pi_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/pikit-dev/pikit/runtime/pi"
)

func TestTheAuditLineHoldsNoParameters(t *testing.T) {
	var log bytes.Buffer
	paths := extensions("healthy.ts")
	session := start(t, open(t, pi.Options{Logger: slog.New(slog.NewJSONHandler(&log, nil))}),
		pi.SessionOptions{Paths: paths})
	say(t, session, "ping", "password", "hunter2")

	var line struct {
		Extension, Tool, Outcome string
		Duration                 int64
	}
	if err := json.Unmarshal(log.Bytes(), &line); err != nil {
		t.Fatalf("want exactly one line, got %q: %v", log.String(), err)
	}
	if line.Extension != paths[0] || line.Tool != "ping" || line.Outcome != "ok" || line.Duration <= 0 ||
		strings.Contains(log.String(), "hunter2") {
		t.Errorf("the audit line is %s", log.String())
	}
}
