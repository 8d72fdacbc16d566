package pi_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/pi"
)

// watchfulHost answers a dialog after as many milliseconds as its title says,
// and fails the test for what a host must never see.
func watchfulHost(t *testing.T) wire.Host {
	var mu sync.Mutex
	var shown context.Context
	return wire.Host{
		RenameSession: func(context.Context, wire.RenameSessionParams) error {
			t.Error("a late call reached the host")
			return nil
		},
		UI: func(ctx context.Context, p wire.UIParams) (wire.UIResponse, error) {
			switch p.Request.Kind {
			case "notify":
				t.Error("a late notice reached the host")
			case "confirm":
				mu.Lock()
				if shown != nil && shown.Err() == nil && ctx.Err() == nil {
					t.Error("two dialogs were shown at once")
				} else if ctx.Err() == nil {
					shown = ctx
				}
				mu.Unlock()
				select {
				case <-time.After(time.Duration(must(strconv.Atoi(p.Request.Title))) * time.Millisecond):
				case <-ctx.Done():
				}
			}
			return wire.UIResponse{Value: true}, nil
		},
		PublishDiagnostics: func(_ context.Context, p wire.PublishDiagnosticsParams) error {
			for _, d := range p.Diagnostics {
				if d.Kind != contract.KindHandlerTimeout {
					t.Errorf("a late settlement was diagnosed: %+v", d)
				}
			}
			return nil
		},
	}
}

func stopped(err error) bool {
	code := api.CodeOf(err)
	return code == api.Aborted || code == api.Closed || errors.Is(err, context.Canceled) ||
		errors.Is(err, context.DeadlineExceeded)
}

// randomAction returns something that a host may do to a session at any moment. Work takes up to longest milliseconds.
func randomAction(t *testing.T, random *rand.Rand, longest int) func(context.Context, *pi.Session) error {
	input := api.ObjectOf("delay", random.IntN(longest+1), "ask", random.IntN(4) == 0)
	switch n := random.IntN(100); {
	case n < 45:
		return func(ctx context.Context, s *pi.Session) error {
			verdict, err := s.Events().ToolCall(ctx, &contract.ToolCallEvent{ToolName: "bash", Input: input})
			if (err == nil) != (verdict != nil && verdict.Reason == "the last handler") {
				t.Errorf("a dispatch must run to its end or give nothing, but gave %+v, %v", verdict, err)
			}
			return err
		}
	case n < 85:
		return func(ctx context.Context, s *pi.Session) error {
			result, err := s.ExecuteTool(ctx, pi.ToolCall{Name: "work", Input: input})
			if result.IsError != nil {
				t.Errorf("a retired tool's failure became a result: %s", pi.Text(result.Content))
			}
			return err
		}
	case n < 95:
		return func(_ context.Context, s *pi.Session) error { s.Abort(); return nil }
	default:
		return func(_ context.Context, s *pi.Session) error { s.CancelPrompt("", ""); return nil }
	}
}

// The clock is virtual and times are whole milliseconds, so that aborts,
// timeouts, answers and disposals often fall on the very same instant.
func TestLifecycleHoldsInAnyOrder(t *testing.T) {
	paths := extensions("witness.ts")
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				defer time.Sleep(time.Second) // esbuild leaves a sleeper behind
				random := rand.New(rand.NewPCG(seed, 0))
				moment := func() time.Duration { return time.Duration(random.IntN(20)) * time.Millisecond }
				engine := open(t, pi.Options{Profile: desktopWith(map[string]int{"handler": 4, "prompt": 3})})
				var hosts sync.WaitGroup
				at := func(when time.Duration, act func() error) {
					hosts.Go(func() {
						time.Sleep(when)
						if err := act(); err != nil && !stopped(err) {
							t.Error(err)
						}
					})
				}
				const sessions = 3
				for range sessions {
					s := start(t, engine, pi.SessionOptions{Paths: paths, Host: watchfulHost(t)})
					for range 25 {
						act, patience := randomAction(t, random, 6), moment()
						at(moment(), func() error {
							ctx, cancel := context.WithTimeout(t.Context(), patience)
							defer cancel()
							return act(ctx, s)
						})
					}
					if seed%2 == 1 {
						at(moment(), func() error { return s.Reload(t.Context(), nil) })
					}
					end := 5*time.Millisecond + moment()
					for range 3 {
						at(end, func() error { return s.Close(t.Context()) })
					}
				}
				hosts.Wait()

				judge := start(t, engine, pi.SessionOptions{Paths: paths})
				if broken := say(t, judge, "verdict"); broken != "" {
					t.Error(broken)
				}
				shutdowns := must(strconv.Atoi(say(t, judge, "shutdowns")))
				if shutdowns < sessions || shutdowns > sessions*int(1+seed%2) {
					t.Errorf("%d sessions were shut down %d times", sessions, shutdowns)
				}
			})
		})
	}
}

func TestInvalidateReloadsEachSessionAtItsTurnBoundary(t *testing.T) {
	engine, options := open(t, pi.Options{}), pi.SessionOptions{Paths: extensions("healthy.ts")}
	idle, busy := start(t, engine, options), start(t, engine, options)
	must(0, busy.Update(t.Context(), wire.State{Idle: new(false)}))
	engine.Invalidate()
	reasons := []string{say(t, idle, "ping"), say(t, busy, "ping")}
	must(0, busy.Update(t.Context(), wire.State{Idle: new(true)}))
	reasons = append(reasons, say(t, busy, "ping"))
	if !slices.Equal(reasons, []string{"reload", "startup", "reload"}) {
		t.Errorf("the sessions last started for %v", reasons)
	}
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only empties pools
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// TestMain checks that no goroutine is left.
func TestMemoryStaysFlat(t *testing.T) {
	const workers, rounds = 4, 10
	calls := 100_000
	if testing.Short() {
		calls /= 10
	}
	engine, paths := open(t, pi.Options{Profile: desktopWith(nil)}), extensions("witness.ts")
	lasting := start(t, engine, pi.SessionOptions{Paths: paths, Host: watchfulHost(t)})
	var heaps []uint64
	for round := range uint64(rounds) {
		passing := start(t, engine, pi.SessionOptions{Paths: paths, Host: watchfulHost(t)})
		var hosts sync.WaitGroup
		for worker := range uint64(workers) {
			hosts.Go(func() {
				random, s := rand.New(rand.NewPCG(round, worker)), []*pi.Session{lasting, passing}[worker%2]
				for i := range calls / rounds / workers {
					err := randomAction(t, random, 0)(t.Context(), s)
					if err == nil && i%200 == 0 {
						err = s.Reload(t.Context(), nil)
					}
					if err != nil && !stopped(err) {
						t.Error(err)
					}
				}
			})
		}
		hosts.Wait()
		if err := passing.Close(t.Context()); err != nil {
			t.Fatal(err)
		}
		if broken := say(t, lasting, "verdict"); broken != "" {
			t.Fatal(broken)
		}
		heaps = append(heaps, liveHeap())
	}
	t.Logf("live heap after each %d calls: %v", calls/rounds, heaps)
	if first, last := heaps[1], heaps[rounds-1]; last > first+512<<10 {
		t.Errorf("the live heap grew from %d to %d bytes", first, last)
	}
}
