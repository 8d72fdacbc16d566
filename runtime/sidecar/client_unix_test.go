//go:build unix

package sidecar_test

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/pi"
	"github.com/pikit-dev/pikit/runtime/sidecar"
)

func TestASidecarThatIsKilledOrFrozenLeavesNoProgramBehind(t *testing.T) {
	for signal, cause := range map[syscall.Signal]string{
		syscall.SIGKILL: "killed", syscall.SIGSTOP: "answered nothing",
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			client := openClient(t, sidecar.ClientOptions{SilenceLimit: 3 * time.Second})
			session := start(t, client, pi.SessionOptions{Cwd: dir, Paths: []string{extension("healthy.ts")}})
			pid := must(strconv.Atoi(must(call(t.Context(), session, "pid"))))

			// The pipe ends only when the grandchild that holds it is gone.
			must(0, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
			ended := make(chan error)
			go func() {
				_, err := call(t.Context(), session, "exec", "script", "echo ran >> log; sleep 600 > pipe & wait")
				ended <- err
			}()
			pipe := must(os.Open(filepath.Join(dir, "pipe")))
			defer pipe.Close()
			must(call(t.Context(), session, "exec", "script", "true")) // by now the first is tracked
			must(0, syscall.Kill(pid, signal))

			if err := <-ended; api.CodeOf(err) != api.Faulted || !strings.Contains(err.Error(), cause) {
				t.Errorf("the pending call ended with %v", err)
			}
			must(io.ReadAll(pipe))
			if got := must(call(t.Context(), session, "ping")); got != "reload" {
				t.Errorf("nobody was to blame, but the extension says %q", got)
			}
			if log := string(must(os.ReadFile(filepath.Join(dir, "log")))); log != "ran\n" {
				t.Errorf("the program's log is %q", log)
			}
		})
	}
}

func TestTheClientGivesUpOnASidecarThatKeepsDying(t *testing.T) {
	session := start(t, openClient(t, sidecar.ClientOptions{}),
		pi.SessionOptions{Paths: []string{extension("healthy.ts")}})
	for range 100 {
		pid, err := call(t.Context(), session, "pid")
		if err == nil {
			_ = syscall.Kill(must(strconv.Atoi(pid)), syscall.SIGKILL)
		} else if strings.Contains(err.Error(), "given up") {
			return
		}
	}
	t.Error("the client never gave up")
}
