//go:build unix

package proc

import (
	"context"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// shell starts a script, which may create the file "ready" in its folder.
func shell(t *testing.T, c Command, script string) (p *Process, awaitReady func()) {
	t.Helper()
	c.Path, c.Args, c.Dir = "/bin/sh", []string{"-c", script}, t.TempDir()
	p, err := Start(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = Kill(p.cmd.Process) })
	return p, func() {
		for {
			if _, err := os.Stat(filepath.Join(c.Dir, "ready")); err == nil {
				return
			}
			time.Sleep(time.Millisecond)
		}
	}
}

func ended(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	return ctx
}

func TestAResultHasTheOutputAndHowTheProgramEnded(t *testing.T) {
	const killed = int(syscall.SIGKILL)
	for script, want := range map[string]Result{
		`printf out; printf err >&2; exit 3`: {Stdout: "out", Stderr: "err", Code: 3},
		`printf 12345678`:                    {Stdout: "12345678"},
		`kill -TERM $$`:                      {Code: -1, Signal: int(syscall.SIGTERM)},
		`printf 123456789; sleep 60`: {
			Stdout: "12345678", Code: -1, Signal: killed, Killed: true, Truncated: true,
		},
	} {
		p, _ := shell(t, Command{MaxOutput: 8}, script)
		if got, err := p.Wait(t.Context()); got != want || err != nil {
			t.Errorf("%s: got %+v and %v, want %+v", script, got, err, want)
		}
	}
}

func TestAProgramGetsItsGraceAndIsThenKilled(t *testing.T) {
	for _, c := range []struct {
		trap  string
		grace time.Duration
		want  Result
	}{
		{`exit 7`, time.Minute, Result{Code: 7, Killed: true}},
		{``, 10 * time.Millisecond, Result{Code: -1, Signal: int(syscall.SIGKILL), Killed: true}},
		{`exit 7`, 0, Result{Code: -1, Signal: int(syscall.SIGKILL), Killed: true}},
	} {
		p, awaitReady := shell(t, Command{Grace: c.grace}, `trap '`+c.trap+`' TERM; : > ready; while :; do :; done`)
		awaitReady()
		if got, err := p.Wait(ended(t)); got != c.want || err != nil {
			t.Errorf("%+v: got %+v and %v", c, got, err)
		}
	}
}

func TestSweepEndsWhatAProgramLeftRunning(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	p, _ := shell(t, Command{}, `sleep 600 > '`+pipe+`' 2>&1 &`)
	held, err := os.Open(pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	if _, err := p.Wait(t.Context()); err != nil || !GroupAlive(p.cmd.Process) {
		t.Fatalf("nothing was left running: %v", err)
	}
	if err := p.Sweep(ended(t)); err != nil {
		t.Fatal(err)
	}
	if n, _ := held.Read(make([]byte, 1)); n != 0 { // the read returns once the writer is gone
		t.Error("the pipe was written to")
	}
}
