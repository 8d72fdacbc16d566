// Package peer is a started program under test, which talks in lines of JSON. It
// turns a crash, a flood or a line of junk into a failure of the running case.
package peer

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/pikit-dev/pikit/api"
)

// MostLines and MostBytes are what a program may send during one case, on each of its outputs.
const (
	MostLines = 20_000
	MostBytes = api.MaxMessageBytes
)

const (
	// ExitTime is how long a program gets to exit once its input has ended.
	ExitTime = 2 * time.Second
	// stopTime is how long it gets once it has been told to stop.
	stopTime = 5 * time.Second
	// gracesInTimeout makes the grace a share of a case's time, so that one setting suits a slow program.
	gracesInTimeout = 10
)

// Grace returns how long a step waits for what a program does after its answer.
func Grace(timeout time.Duration) time.Duration { return timeout / gracesInTimeout }

// Program runs until in ends or ctx does.
type Program = func(ctx context.Context, in io.Reader, out, stderr io.Writer) error

// Peer is one run of a program.
type Peer struct {
	outbox chan []byte
	stderr stderrTail
	// broken ends, with a *Failure as its cause, when the program can be trusted no further.
	broken   context.Context
	breakOff context.CancelCauseFunc
	hangUp   func()
	stop     func()
	// ended is closed after exit is set.
	ended       chan struct{}
	exit        error
	lines, size atomic.Int64
}

// Start runs a program, and passes each line that it writes to receive, one at a time.
func Start(program Program, receive func(p *Peer, line []byte) *Failure) *Peer {
	programIn, toProgram := io.Pipe()
	fromProgram, programOut := io.Pipe()
	alive, stop := context.WithCancel(context.Background())
	p := &Peer{outbox: make(chan []byte, MostLines), ended: make(chan struct{})}
	p.broken, p.breakOff = context.WithCancelCause(alive)
	p.stderr.overflow = func() {
		p.breakOff(Failf(Flood, "the runtime wrote more than %d MiB to stderr in one case", MostBytes>>20))
	}
	p.hangUp = func() { _ = toProgram.Close() }
	p.stop = func() {
		stop()
		_ = fromProgram.Close()
	}
	go func() {
		defer close(p.ended)
		defer programIn.Close()
		defer func() {
			if panicked := recover(); panicked != nil {
				fmt.Fprintf(&p.stderr, "panic: %v\n%s", panicked, debug.Stack())
				p.exit = fmt.Errorf("panic: %v", panicked)
			}
			programOut.CloseWithError(p.exit)
		}()
		p.exit = program(alive, programIn, programOut, &p.stderr)
	}()
	go p.write(toProgram)
	go func() { p.breakOff(p.read(fromProgram, receive)) }()
	return p
}

// BeginCase starts the limits, and what is kept of stderr, afresh.
func (p *Peer) BeginCase() {
	p.lines.Store(0)
	p.size.Store(0)
	p.stderr.reset()
}

// Stderr returns the end of what the program wrote there during the case.
func (p *Peer) Stderr() string { return p.stderr.String() }

func (p *Peer) write(to io.Writer) {
	for {
		select {
		case line := <-p.outbox:
			_, _ = to.Write(line) // the reader sees that the program has gone, and why
		case <-p.broken.Done():
			return
		}
	}
}

// Send queues a line for the program.
func (p *Peer) Send(message *api.Object) {
	line, err := api.MarshalJSON(message)
	if err != nil {
		p.breakOff(err)
		return
	}
	select {
	case p.outbox <- append(line, '\n'):
	default:
		p.breakOff(Failf(Flood, "the runtime sends requests and does not read the answers"))
	}
}

func (p *Peer) read(from io.Reader, receive func(*Peer, []byte) *Failure) *Failure {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, MostBytes)
	for lines.Scan() {
		if p.lines.Add(1) > MostLines || p.size.Add(int64(len(lines.Bytes()))) > MostBytes {
			return Failf(Flood, "the runtime sent more than %d lines or %d MiB in one case", MostLines, MostBytes>>20)
		}
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		} else if failure := receive(p, line); failure != nil {
			return failure
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return Failf(Flood, "the runtime wrote a line longer than %d MiB", MostBytes>>20)
	}
	return Failf(Crash, "the runtime ended: %v", cmp.Or(lines.Err(), errors.New("it reported no error")))
}

// Wait returns nil once ready yields, and otherwise the reason why it will not.
func (p *Peer) Wait(ctx context.Context, ready <-chan struct{}) error {
	select {
	case <-ready:
		return nil
	case <-ctx.Done():
	case <-p.broken.Done():
	}
	return p.Fault(ctx)
}

// Fault returns why the program cannot go on, or why ctx has ended.
func (p *Peer) Fault(ctx context.Context) error {
	return cmp.Or(context.Cause(p.broken), context.Cause(ctx))
}

// Finish ends the program's input, and returns nil if it then exits by itself, with no error.
func (p *Peer) Finish(ctx context.Context) error {
	p.hangUp()
	err := p.Wait(ctx, nil)
	if failure, ok := errors.AsType[*Failure](err); ok && failure.Cause == Crash {
		<-p.ended
		if p.exit == nil {
			return nil
		}
	}
	return err
}

// Close gives the program some time to exit, and then stops it.
func (p *Peer) Close(patience time.Duration) {
	if patience > 0 {
		p.hangUp()
		p.awaitEnd(patience)
	}
	// Stopped before its input ends, it is still there to be asked for its children.
	p.stop()
	p.awaitEnd(stopTime / 10)
	p.hangUp()
	p.awaitEnd(stopTime)
}

func (p *Peer) awaitEnd(limit time.Duration) {
	select {
	case <-p.ended:
	case <-time.After(limit):
	}
}
