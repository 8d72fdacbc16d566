package lifecycle

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pikit-dev/pikit/api"
)

type loading struct {
	Life
	fail context.CancelCauseFunc
}

// recorder notes the steps that a machine takes. Its first faultyLoads loadings bring their VM down.
type recorder struct {
	mu          sync.Mutex
	steps       []string
	faultyLoads int
}

var errFault = api.Errorf(api.Faulted, "stuck")

func (r *recorder) note(step string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.steps = append(r.steps, step)
}

func (r *recorder) want(t *testing.T, steps string) {
	t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := strings.Join(r.steps, " "); got != steps {
		t.Fatalf("got the steps %q, want %q", got, steps)
	}
	r.steps = nil
}

func (*recorder) New() *loading { return &loading{} }

func (*recorder) Attach(g *loading) (vm context.Context, err error) {
	vm, g.fail = context.WithCancelCause(context.Background())
	return vm, nil
}

func (r *recorder) Load(_ context.Context, g *loading, loaded func() error) error {
	r.note("load")
	if r.faultyLoads > 0 {
		r.faultyLoads--
		g.fail(errFault)
	}
	return loaded()
}

func (r *recorder) Start(_ context.Context, g *loading, reason string) error {
	if !g.Faulted() {
		r.note("start:" + reason)
	}
	return nil
}

func (r *recorder) Shutdown(_ *loading, reason string, canRun bool) {
	if canRun {
		r.note("shutdown:" + reason)
	}
}

func (r *recorder) Drain(*loading)       { r.note("drain") }
func (*recorder) Release(*loading, bool) {}

func started(t *testing.T) (*Machine[*loading], *recorder) {
	r := &recorder{}
	m := New(r, func(err error) { t.Error(err) })
	for range 2 {
		if err := m.Reach(t.Context(), "startup"); err != nil {
			t.Fatal(err)
		}
	}
	r.want(t, "load start:startup")
	return m, r
}

func TestAReloadWaitsForTheTurnAndTheWork(t *testing.T) {
	m, r := started(t)
	first, work := m.Current(), &Work{}
	m.MarkStale()
	m.SetIdle(false)
	m.ReloadIfDue(t.Context())
	m.SetIdle(true)
	if err := m.Enter(first, work); err != nil {
		t.Fatal(err)
	}
	m.ReloadIfDue(t.Context())
	r.want(t, "")
	m.Leave(work)
	m.ReloadIfDue(t.Context())
	m.ReloadIfDue(t.Context())
	r.want(t, "shutdown:reload drain load start:reload")
	if err := m.Enter(first, work); !errors.Is(err, ErrStale) || first.Phase() != Ended {
		t.Errorf("the old generation gave %v in the phase %d", err, first.Phase())
	}
}

func TestAReloadIsNotPutOffByATransitionThatIsEnding(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, r := started(t)
		m.turn.Lock()
		time.AfterFunc(time.Second, m.turn.Unlock)
		m.MarkStale()
		m.ReloadIfDue(t.Context())
		r.want(t, "shutdown:reload drain load start:reload")
	})
}

func TestAFaultIsRecoveredFromWithoutAShutdown(t *testing.T) {
	m, r := started(t)
	first := m.Current()
	r.faultyLoads = 1
	first.fail(errFault)
	if !m.AwaitRecovery(t.Context(), first) || m.Current().Phase() != Started {
		t.Error("the session did not start again")
	}
	r.want(t, "drain load drain load start:reload")
}

func TestCloseHappensOnceAndSparesOnlyTheShutdown(t *testing.T) {
	m, r := started(t)
	for span, name := range map[Lifespan]string{UntilClosed: "stopped", UntilDone: "spared"} {
		if err := m.Enter(m.Current(), &Work{span, func(error) { r.note(name) }}); err != nil {
			t.Fatal(err)
		}
	}
	var closing sync.WaitGroup
	for range 8 {
		closing.Go(func() { m.Close("quit", func() { r.note("before") }, func() { r.note("after") }) })
	}
	closing.Wait()
	<-m.Disposed()
	r.want(t, "stopped before shutdown:quit drain after")
	if _, err := m.Settled(t.Context()); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}
