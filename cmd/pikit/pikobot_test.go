package main

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/pikobot/daemon"
)

// startDaemon returns once the daemon listens.
func startDaemon(t *testing.T, dir string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "pikit", "pikobot", "--instance", dir, "serve")
	stderr, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	var printed []string
	for lines := bufio.NewScanner(stderr); lines.Scan(); printed = append(printed, lines.Text()) {
		if strings.Contains(lines.Text(), "listening on") {
			go io.Copy(io.Discard, stderr) //nolint:errcheck // it ends with the daemon
			return command
		}
	}
	t.Fatalf("the daemon did not start: %v\n%s", command.Wait(), strings.Join(printed, "\n"))
	return nil
}

func TestKillingTheDaemonLosesNoAcknowledgedWrite(t *testing.T) {
	const kills, writers = 50, 3
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "extensions"), os.DirFS("testdata/pikobot")); err != nil {
		t.Fatal(err)
	}
	write := func(key string) error {
		_, err := daemon.Call(t.Context(), dir, "extensions.invoke",
			api.ObjectOf("id", "write", "input", api.ObjectOf("key", key), "requestId", key))
		return err
	}
	state := func(whole bool) *api.Object {
		result, err := daemon.Call(t.Context(), dir, "extensions.ledger.state", api.ObjectOf("whole", whole))
		if err != nil {
			t.Fatal(err)
		}
		return result.(*api.Object)
	}

	var mu sync.Mutex
	var acknowledged, cutOff []string
	random := rand.New(rand.NewPCG(1, 2))
	for round := range kills {
		command := startDaemon(t, dir)
		// Every other kill hits the process that holds the database, and not its guard.
		victim, _ := os.FindProcess(int(state(false).Get("pid").(float64)))
		if round%2 == 0 {
			victim = command.Process
		}
		killAt := len(acknowledged) + 1 + random.IntN(6)
		var writing sync.WaitGroup
		for writer := range writers {
			writing.Go(func() {
				for n := 0; ; n++ {
					key := fmt.Sprintf("%d-%d-%d", round, writer, n)
					err := write(key)
					mu.Lock()
					if err != nil {
						cutOff = append(cutOff, key)
						if len(acknowledged) < killAt {
							t.Errorf("%s failed before the kill: %v", key, err)
							_ = command.Process.Kill()
						}
					} else {
						acknowledged = append(acknowledged, key)
						if len(acknowledged) == killAt {
							_ = victim.Kill()
						}
					}
					mu.Unlock()
					if err != nil {
						return
					}
				}
			})
		}
		writing.Wait()
		_ = command.Wait() // it was killed
	}

	command := startDaemon(t, dir)
	defer command.Wait()         //nolint:errcheck // it is killed
	defer command.Process.Kill() //nolint:errcheck // the test is over
	found := state(true)
	for _, key := range acknowledged {
		if found.Object("runs").Get(key) != 1.0 || found.Object("messages").Get(key) != true ||
			found.Object("vault").Get(key) != true {
			t.Errorf("the acknowledged write %s is lost", key)
		}
	}
	uncertain := 0
	for _, key := range append(cutOff, acknowledged[0]) {
		if err := write(key); api.CodeOf(err) == api.Denied && strings.Contains(err.Error(), "uncertain") {
			uncertain++
		} else if err != nil {
			t.Errorf("repeating %s: %v", key, err)
		}
	}
	for key, runs := range state(true).Object("runs").All() {
		if runs != 1.0 {
			t.Errorf("the write %s ran %v times", key, runs)
		}
	}
	t.Logf("%d kills, %d acknowledged writes, %d interrupted midway", kills, len(acknowledged), uncertain)
	if uncertain == 0 {
		t.Error("no kill came during a write")
	}
}
