package conformance

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/pikit-dev/pikit/conformance/internal/driver"
	"github.com/pikit-dev/pikit/spec"
)

// Player plays a suite's cases one by one, for a test framework that has its
// own loop. It is not safe for concurrent use.
type Player struct {
	suite  *Suite
	driver driver.Driver
	repeat func(name string) string
}

// Player returns a player, which starts the runtime at its first case and must
// be closed. Of the options, it uses Timeout and Repeat.
func (s *Suite) Player(runtime Runtime, options Options) *Player {
	return &Player{suite: s, repeat: options.Repeat, driver: driver.Driver{
		Runtime: runtime, Profile: s.Profile, Helpers: s.helpers, Timeout: cmp.Or(options.Timeout, DefaultTimeout),
	}}
}

// Close ends the runtime.
func (p *Player) Close() { p.driver.Close() }

// Play runs a case, unless a filter skips it. An error says nothing about the
// runtime: ctx has ended, or the case's files could not be written.
func (p *Player) Play(ctx context.Context, c *spec.Case) (Result, error) {
	if reason := p.suite.skipped[c.Name]; reason != "" {
		return Result{Name: c.Name, Rule: c.Rule, Status: Skipped, Reason: reason}, nil
	}
	began := time.Now()
	err := p.driver.Play(ctx, c)
	fault, failed := errors.AsType[*driver.Failure](err)
	if err != nil && !failed {
		return Result{}, err
	}
	result := p.judge(c, fault)
	result.Milliseconds = time.Since(began).Milliseconds()
	return result, nil
}

func (p *Player) judge(c *spec.Case, fault *driver.Failure) Result {
	reason, known := p.suite.known[c.Name]
	result := Result{Name: c.Name, Rule: c.Rule, Status: Failed, Reason: reason}
	switch {
	case fault == nil && !known:
		result.Status = Passed
		return result
	case fault == nil:
		result.Failure = &Failure{
			Cause: Fixed, Message: "the case passes now; take it out of the known failures", At: c.Pos.String(),
		}
	default:
		result.Failure = &Failure{
			Cause: Cause(fault.Cause), Message: fault.Message, Step: fault.Step, At: cmp.Or(fault.At, c.Pos.String()),
			Diff: fault.Diff, Trace: fault.Trace, Stderr: fault.Stderr, Sources: sources(c),
		}
		if known {
			result.Status = Known
		}
	}
	if p.repeat != nil {
		result.Failure.Repeat = p.repeat(c.Name)
	}
	return result
}

// mostQuoted is the size up to which a failure shows an extension that the case loads from disk.
const mostQuoted = 8 << 10

func sources(c *spec.Case) (all []Source) {
	for _, file := range c.Sources() {
		all = append(all, Source{file.Key, file.Value})
	}
	for i, path := range c.Paths() {
		info, err := os.Stat(path)
		if err == nil && filepath.IsAbs(path) && info.Mode().IsRegular() && info.Size() <= mostQuoted {
			text, _ := os.ReadFile(path) // the runtime has reported a file that cannot be read
			all = append(all, Source{c.Load[i], string(text)})
		}
	}
	return all
}
