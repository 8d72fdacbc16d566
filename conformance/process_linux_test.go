package conformance_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pikit-dev/pikit/conformance"
)

func TestNoProcessIsLeftBehind(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
	// With job control on, a child leads a process group of its own, as the programs of pi.exec do.
	const children = `trap '' TERM HUP; sleep 300 & echo $! >> "$0"; set -m; sleep 300 & echo $! >> "$0"; echo $$ >> "$0"; `
	for cause, ending := range map[conformance.Cause]string{
		conformance.Crash: "exit 3", conformance.Junk: "echo junk; wait", conformance.Hang: "wait",
	} {
		t.Run(string(cause), func(t *testing.T) {
			t.Parallel()
			file := filepath.Join(t.TempDir(), "pids")
			var options conformance.Options
			if cause == conformance.Hang {
				options.Timeout = 2 * time.Second
			}
			suite := only(t, load(t, "pi", "", "testdata/cases"), "echo/one")
			f := suite.Run(t.Context(), conformance.Command("bash", "-c", children+ending, file),
				options).Cases[0].Failure
			if f == nil || f.Cause != cause {
				t.Fatalf("got %+v", f)
			}
			listed, _ := os.ReadFile(file)
			pids := strings.Fields(string(listed))
			if len(pids) != 3 {
				t.Fatalf("the runtime listed the processes %q", pids)
			}
			for _, pid := range pids {
				for deadline := time.Now().Add(10 * time.Second); isRunning(pid); time.Sleep(10 * time.Millisecond) {
					if time.Now().After(deadline) {
						t.Fatalf("process %s is still running", pid)
					}
				}
			}
		})
	}
}

// isRunning is false for a zombie, which a container's first process may never reap.
func isRunning(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}
