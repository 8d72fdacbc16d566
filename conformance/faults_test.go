package conformance_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pikit-dev/pikit/conformance"
	"github.com/pikit-dev/pikit/conformance/report"
)

const greeting = `{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":1,"name":"fake","version":"0"}}`

// onceThenOurs greets, misbehaves at the next request, and is our runtime from its second start on.
func onceThenOurs(misbehave func(ctx context.Context, out, stderr io.Writer) error) conformance.Runtime {
	var starts atomic.Int32
	return func(ctx context.Context, in io.Reader, out, stderr io.Writer) error {
		if starts.Add(1) > 1 {
			return ours(ctx, in, out, stderr)
		}
		requests := bufio.NewReader(in)
		_, _ = requests.ReadString('\n')
		fmt.Fprint(out, "\ufeff"+greeting+"\r\n\n")
		_, _ = requests.ReadString('\n')
		fmt.Fprintln(stderr, "last words")
		if err := misbehave(ctx, out, stderr); err != nil {
			return err
		}
		<-ctx.Done()
		return nil
	}
}

func TestAMisbehavingRuntimeFailsOneCaseAndIsRestarted(t *testing.T) {
	type behaviour = func(ctx context.Context, out, stderr io.Writer) error
	printing := func(line string) behaviour {
		return func(_ context.Context, out, _ io.Writer) error {
			_, err := fmt.Fprintln(out, line)
			return err
		}
	}
	repeating := func(data []byte, toStderr bool) behaviour {
		return func(ctx context.Context, out, stderr io.Writer) (err error) {
			if toStderr {
				out = stderr
			}
			for err == nil && ctx.Err() == nil {
				_, err = out.Write(data)
			}
			return err
		}
	}
	whole := load(t, "pi", "", "testdata/cases")
	for name, test := range map[string]struct {
		misbehave behaviour
		cause     conformance.Cause
		says      string
	}{
		"silence": {
			func(context.Context, io.Writer, io.Writer) error { return nil }, conformance.Hang, "within 3s",
		},
		"an exit": {func(context.Context, io.Writer, io.Writer) error {
			return errors.New("exit status 3")
		}, conformance.Crash, "exit status 3"},
		"a panic": {
			func(context.Context, io.Writer, io.Writer) error { panic("out of luck") }, conformance.Crash,
			"out of luck",
		},
		"a log line": {
			printing("Loading \x1b[1mextensions"), conformance.Junk, `is not JSON: "Loading \x1b[1mextensions"`,
		},
		"other JSON":      {printing(`{"level":"info"}`), conformance.Junk, "jsonrpc"},
		"an empty answer": {printing(`{"jsonrpc":"2.0","id":2}`), conformance.Junk, "result and error"},
		"a second answer": {printing(greeting), conformance.Junk, "not waiting"},
		"endless requests": {
			repeating([]byte(`{"jsonrpc":"2.0","method":"session.stop","params":{}}`+"\n"), false), conformance.Flood,
			"20000 lines",
		},
		"endless blanks": {repeating([]byte("\n"), false), conformance.Flood, "20000 lines"},
		"an endless line": {
			repeating(bytes.Repeat([]byte("x"), 1<<20), false), conformance.Flood, "longer than 64 MiB",
		},
		"an endless stderr": {
			repeating(bytes.Repeat([]byte("last words\n"), 1<<16), true), conformance.Flood, "stderr",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var options conformance.Options
			if test.cause == conformance.Hang {
				options.Timeout = 3 * time.Second
			}
			got := only(t, whole, "echo/one", "echo/two").Run(t.Context(), onceThenOurs(test.misbehave), options).Cases
			f := got[0].Failure
			if f == nil || f.Cause != test.cause || !strings.Contains(f.Message, test.says) ||
				!strings.Contains(f.Stderr, "last words") {
				t.Errorf("want a %s that says %q, with the runtime's stderr; got %s\n%.2000s", test.cause, test.says,
					got[0].Status, report.Explain(got[0]))
			} else if len(f.Stderr) > 20<<10 {
				t.Errorf("the failure holds %d bytes of stderr", len(f.Stderr))
			}
			if got[1].Status != conformance.Passed {
				t.Errorf("the next case: %s\n%s", got[1].Status, report.Explain(got[1]))
			}
		})
	}
}

func TestARuntimeThatNeverGreetsStopsTheRun(t *testing.T) {
	refusing := func(_ context.Context, in io.Reader, out, _ io.Writer) error {
		for requests := bufio.NewScanner(in); requests.Scan(); {
			fmt.Fprintln(out, strings.Replace(greeting, `"protocolVersion":1`, `"protocolVersion":2`, 1))
		}
		return nil
	}
	got := load(t, "pi", "", "testdata/cases").Run(t.Context(), refusing, conformance.Options{})
	if got.Failed != 3 || got.Skipped != 1 || got.OK() || !strings.Contains(got.Stopped, "handshake") ||
		got.Cases[0].Failure.Cause != conformance.Refusal {
		t.Errorf("got %+v", got)
	}
}

func TestAnInterruptedRunIsNotOK(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	got := load(t, "pi", "", "testdata/cases").
		Run(ctx, ours, conformance.Options{Progress: func(conformance.Result) { interrupt() }})
	if got.Passed != 1 || got.Failed != 0 || got.Skipped != 3 || got.OK() {
		t.Errorf("got %+v", got)
	}
}
