package coretools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/os/proc"
)

const (
	// maxTimeout is the longest delay of a JavaScript timer, in seconds.
	maxTimeout = math.MaxInt32 / 1000.0
	// pipeLimit is how long to read after the shell has gone, while a job of its holds the pipe open.
	pipeLimit = 500 * time.Millisecond
)

// Command is a script for a shell.
type Command struct {
	Script, Dir string
	Env         []string
	// Timeout is in seconds. Zero is none.
	Timeout float64
	// Output receives stdout and stderr, one write at a time.
	Output io.Writer
}

// Exec runs a command and gives its exit code, which is 128 plus the signal if one ended it.
type Exec func(context.Context, Command) (int, error)

// Ways in which an [Exec] ends a command without an exit code.
var (
	ErrTimedOut   = errors.New("timed out")
	ErrAborted    = errors.New("aborted")
	ErrNoExitCode = errors.New("terminated without an exit code")
)

func bashTool() Tool {
	return Tool{
		Name: "bash",
		Description: fmt.Sprintf(
			"Run a script with bash in the working directory, and show what it printed to stdout and stderr. "+
				"Past %d lines or %dKB only the end is shown, with the name of a file that holds it all.", MaxLines,
			MaxBytes>>10),
		Snippet:    "Run a shell script",
		Guidelines: []string{"In a script, variables that start with PI_ describe the session and its model."},
		Parameters: objectSchema(
			field{"command", "string", "The script", true},
			field{"timeout", "number", "Seconds after which it is killed; without this it may run for ever", false},
		),
		Output: objectSchema(
			field{"output", "string", "What it printed, less the middle if that was very long", true},
			field{"truncated", "boolean", "", true},
			field{"full_output_path", "string", "A file that holds all it printed", false},
			field{"full_output_error", "string", "Why there is no such file", false},
			field{"exit_code", "number", "", true},
			field{"wall_time_seconds", "number", "", true},
		),
		run: bash,
	}
}

func bash(ctx context.Context, call Call) (*api.Object, error) {
	timeout, limited := call.Input.Get("timeout").(float64)
	if inRange := timeout > 0 && timeout <= maxTimeout; limited && !inRange {
		return nil, api.Errorf("", "Invalid timeout: give more than 0 seconds and at most %.3f", maxTimeout)
	}
	run := call.Exec
	if run == nil {
		run = LocalExec("")
	}
	printed, started := &output{}, time.Now()
	stopUpdates := printed.report(call.Update)
	decoder := transform.NewWriter(printed, unicode.UTF8.NewDecoder())
	code, err := run(ctx,
		Command{Script: call.Input.Text("command"), Dir: call.Dir, Env: call.Env, Timeout: timeout, Output: decoder})
	_ = decoder.Close() // output accepts every write
	stopUpdates()
	printed.close()

	text, details := printed.summary()
	switch {
	case errors.Is(err, ErrTimedOut):
		return nil, api.Errorf("", "%s", withStatus(text, fmt.Sprintf("timed out after %v seconds", timeout)))
	case errors.Is(err, ErrAborted), errors.Is(err, ErrNoExitCode):
		return nil, api.Errorf("", "%s", withStatus(text, err.Error()))
	case err != nil:
		return nil, err
	}
	structured := printed.structured().Set("exit_code", float64(code)).
		Set("wall_time_seconds", math.Round(time.Since(started).Seconds()*10)/10)
	text = cmp.Or(text, "(no output)")
	if code == 0 {
		return textResult(text, details).Set("structuredContent", structured), nil
	}
	text = withStatus(text, fmt.Sprintf("exited with code %d", code))
	return textResult(text, details).Set("structuredContent", structured).Set("isError", true), nil
}

func withStatus(text, status string) string {
	if text != "" {
		text += "\n\n"
	}
	return text + "Command " + status
}

// Shell returns the path of bash or, failing that, of sh.
func Shell() string {
	for _, name := range []string{"/bin/bash", os.Getenv("ProgramFiles") + `\Git\bin\bash.exe`, "bash"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return "sh"
}

// LocalExec runs commands on this machine with a shell, by default [Shell].
// A timeout or an abort kills all that the script started. Otherwise its background jobs go on.
func LocalExec(shell string) Exec {
	return func(parent context.Context, c Command) (int, error) {
		if _, err := os.Stat(c.Dir); err != nil {
			return 0, api.Errorf("", "The working directory %s does not exist", c.Dir)
		}
		ctx, cancel := parent, func() {}
		if c.Timeout > 0 {
			ctx, cancel = context.WithTimeout(parent, time.Duration(c.Timeout*float64(time.Second)))
		}
		defer cancel()
		cmd := exec.CommandContext(ctx, cmp.Or(shell, Shell()), "-c", c.Script)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Dir, c.Env, c.Output, c.Output, pipeLimit
		killed := false
		cmd.Cancel = func() error { killed = true; return proc.Kill(cmd.Process) }
		proc.Isolate(cmd)
		err := cmd.Start()
		if err == nil {
			defer proc.Track(cmd.Process)()
			err = cmd.Wait()
		}
		switch {
		case parent.Err() != nil:
			return 0, ErrAborted
		case killed, cmd.Process == nil && ctx.Err() != nil:
			return 0, ErrTimedOut
		case cmd.ProcessState == nil:
			return 0, coded(err)
		case proc.SignalOf(cmd.ProcessState) != 0:
			return 128 + proc.SignalOf(cmd.ProcessState), nil
		}
		return cmd.ProcessState.ExitCode(), nil
	}
}
