package gen_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pikit-dev/pikit/gen"
)

const newMethods = `version: 1
runtimeMethods:
  pi.forgotten: {go: ForgottenByPi, doc: Is not written., params: {sessionId: string}}
  pikobot.forgotten: {go: ForgottenByPikobot, servedBy: [pikobot], doc: Is not written., params: {sessionId: string}}
  server.forgotten: {go: ForgottenByServer, servedBy: [server], doc: Is not written., params: {sessionId: string}}
`

func TestANewWireMethodBreaksTheBuildUntilItIsWritten(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the runtime")
	}
	dir := t.TempDir()
	write := func(name string, data []byte) string {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	if err := os.CopyFS(filepath.Join(dir, "spec"), must(fs.Sub(project, "spec"))); err != nil {
		t.Fatal(err)
	}
	write("spec/wire/new.yaml", []byte(newMethods))

	const protocol = "api/wire/protocol.go"
	changed := write("protocol.go", must(gen.Generate(os.DirFS(dir)))[protocol])
	overlay := map[string]any{"Replace": map[string]string{must(filepath.Abs("../" + protocol)): changed}}
	build := exec.Command("go", "build", "-overlay", write("overlay.json", must(json.Marshal(overlay))), "../runtime/sidecar")
	output, _ := build.CombinedOutput()
	for _, end := range []string{"Pi", "Pikobot", "Server"} {
		if !strings.Contains(string(output), "(missing method ForgottenBy"+end+")") {
			t.Errorf("the build does not miss the method of %s:\n%s", end, output)
		}
	}
}
