package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Wrong usage is exit 2 with nothing on stdout. Any other end gives one JSON value, if that was asked for.
func TestExitCodesAndJSON(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "folder.json"), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		code       int
		args, says string
	}{
		{2, "check a.ts --profile desktp --json", `pikit: unknown profile "desktp"; did you mean "desktop"?`},
		{2, "check a.ts --pi newest", "is not a version"},
		{2, "spec diff 0.74.0 newest", "is not a version"},
		{2, "spec verify --profile nope", "unknown profile"},
		{2, "conform --dialect wire", `unknown dialect "wire"`},
		{2, "conform --dialect pikobot --profile desktop", "use one of daemon"},
		{2, "conform --", "no command follows"},
		{2, "conform --list --format html", "text or json"},
		{2, "conform --list --report out.json", "none of the others"},
		{2, "conform --report folder.json", "is a folder"},
		{2, "pikobot --instance bot --profile nope rpc status", "unknown profile"},
		{1, "check a.ts --profile lost.yaml --json", "lost.yaml"},
		{1, "conform --cases folder.json --format json", "holds a case"},
		{1, "conform report lost.json --format json", "lost.json"},
		{1, "spec diff 0.74.0 lost.json --format json", "lost.json"},
		{1, "pikobot --instance bot rpc nope --json", "no operation"},
		{0, "conform --list --format json", ""},
	} {
		t.Run(c.args, func(t *testing.T) {
			var stderr strings.Builder
			command := exec.Command("pikit", strings.Fields(c.args)...)
			command.Dir, command.Stderr = dir, &stderr
			stdout, err := command.Output()
			if command.ProcessState.ExitCode() != c.code || !strings.Contains(stderr.String(), c.says) {
				t.Errorf("want exit %d and %q, got %v and %q", c.code, c.says, err, stderr.String())
			}
			if c.code == 2 && len(stdout) > 0 || c.code != 2 && !json.Valid(stdout) {
				t.Errorf("stdout is %.200q", stdout)
			}
		})
	}
}
