package pikobot

import (
	"cmp"
	"crypto/rand"
	"slices"
	"sync"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pikobot"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pikobot"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/artifact"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/shape"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/store"
)

const (
	maxMessage = 32_000
	// maxWaiting bounds the queue, and also how many ephemeral requests are remembered.
	maxWaiting = 1000
)

var (
	inputShape = shape.Of(func() *api.Object {
		return shape.Record("requestId", shape.Text(maxID), "conversationId", shape.Text(maxID), "text", shape.Is("string"),
			"attachments?", shape.List(shape.Text(maxID), 0, 10))
	})
	senderShape = shape.Of(func() *api.Object {
		return shape.Record("identity", shape.Text(maxID), "trustedOwner", shape.Is("boolean"), "eventAt?", instantShape().Set("maxLength", float64(maxID)))
	})
)

// message is an accepted input. Only an ephemeral one has its text here.
type message struct {
	store.Run
	text string
	// taken is set once someone is about to begin its run.
	taken bool
}

// inbox holds the messages whose runs have not begun. The store has the durable ones too.
type inbox struct {
	// mu also makes accepting a message, claiming a run and erasing take turns.
	mu      sync.Mutex
	waiting []*message
	// remembered are the latest ephemeral requests, without their text.
	remembered []*store.Run
	// changed, if anyone waits, is closed when a message arrives or a run ends.
	changed chan struct{}
}

// refill drops all that is volatile, and reads the queue from the store. The caller holds mu, or is alone.
func (b *inbox) refill(from *store.Store) error {
	queued, err := from.QueuedRuns()
	b.waiting, b.remembered = nil, nil
	for _, run := range queued {
		b.waiting = append(b.waiting, &message{Run: run})
	}
	return err
}

// find and the methods below it, but for ended, need mu held.
func (b *inbox) find(runID string) *message {
	if i := slices.IndexFunc(b.waiting, func(m *message) bool { return m.ID == runID }); i >= 0 {
		return b.waiting[i]
	}
	return nil
}

func (b *inbox) started(runID string) {
	b.waiting = slices.DeleteFunc(b.waiting, func(m *message) bool { return m.ID == runID })
	b.note(runID, store.Running)
}

func (b *inbox) note(runID, status string) {
	if i := slices.IndexFunc(b.remembered, func(r *store.Run) bool { return r.ID == runID }); i >= 0 {
		b.remembered[i].Status = status
	}
}

func (b *inbox) remembers(runID string) bool {
	return slices.ContainsFunc(b.remembered, func(r *store.Run) bool { return r.ID == runID })
}

func (b *inbox) wake() {
	if b.changed != nil {
		close(b.changed)
		b.changed = nil
	}
}

func (b *inbox) ended(run store.Run) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.note(run.ID, run.Status)
}

func (a adapter) Ingest(channel string, input stubs.Input, sender stubs.Sender, mode string, epoch *int) (*stubs.AcceptedRun, error) {
	if c := a.in.channel(channel); c == nil || c.module != a.module {
		return nil, denied("%s has not registered a channel %.100q", a.id, channel)
	} else if mode = cmp.Or(mode, Foreground); mode != Foreground && mode != Ephemeral {
		return nil, invalid("the mode of an input is foreground or ephemeral, not %.100q", mode)
	}
	givenInput, inputErr := a.argument(1)
	givenSender, senderErr := a.argument(2)
	if err := cmp.Or(inputErr, senderErr, inputShape.Check("input", givenInput), senderShape.Check("sender", givenSender)); err != nil {
		return nil, err
	}
	source := contract.Source{Channel: channel, Identity: sender.Identity, TrustedOwner: sender.TrustedOwner, EventAt: sender.EventAt}
	return a.in.accept(input, RunOptions{Mode: mode, Source: &source}, epoch, false)
}

// accept queues a message, or returns the run that it started before. With
// taken, the caller is going to begin that run itself.
func (in *Instance) accept(input stubs.Input, options RunOptions, epoch *int, taken bool) (*stubs.AcceptedRun, error) {
	options.ID, options.ConversationID = rand.Text(), input.ConversationID
	run, err := in.newRecord(options)
	if err = cmp.Or(checkLength("a message", input.Text, maxMessage), err); err != nil {
		return nil, err
	}
	run.Status, run.RequestID, run.Attachments = store.Queued, input.RequestID, input.Attachments
	run.Digest = artifact.Hash(jsonOf([]any{run.ConversationID, input.Text, input.Attachments, run.Mode, run.Trusted}))

	b := &in.inbox
	b.mu.Lock()
	defer b.mu.Unlock()
	if earlier, err := in.repeated(run, epoch); err != nil {
		return nil, err
	} else if earlier != nil {
		return acceptedRun(*earlier), nil
	} else if len(b.waiting) >= maxWaiting {
		return nil, api.Errorf(api.Busy, "%d messages are waiting for an answer, and no more can be queued", maxWaiting)
	}
	waiting, text := &message{taken: taken}, in.vault.Text(input.Text)
	if run.Mode == Ephemeral {
		waiting.text, b.remembered = text, append(b.remembered[max(len(b.remembered)+1-maxWaiting, 0):], new(run))
	} else if err := in.store.Enqueue(&run, text); err != nil {
		return nil, err
	}
	waiting.Run, b.waiting = run, append(b.waiting, waiting)
	b.wake()
	in.publish(new(in.envelopeOf(run)), eventAccepted, api.ObjectOf("requestId", run.RequestID, "text", text, "attachments", run.Attachments))
	return acceptedRun(run), nil
}

// repeated returns the run that the same request started before, or nil.
func (in *Instance) repeated(run store.Run, epoch *int) (*store.Run, error) {
	if identity, err := in.store.Identity(); err != nil {
		return nil, err
	} else if epoch != nil && *epoch != identity.InputEpoch {
		return nil, denied("the input is stale: something was erased after its inputEpoch was read")
	}
	earlier, err := in.store.RunOfRequest(run.Channel, run.Identity, run.RequestID)
	for _, r := range in.inbox.remembered {
		if r.Channel == run.Channel && r.Identity == run.Identity && r.RequestID == run.RequestID {
			earlier = r
		}
	}
	switch {
	case earlier != nil && earlier.Digest == "":
		return nil, denied("the request %q was accepted before, and has been erased", run.RequestID)
	case earlier != nil && earlier.Digest != run.Digest:
		return nil, invalid("the request %q was accepted before, with other content", run.RequestID)
	}
	return earlier, err
}

func acceptedRun(run store.Run) *stubs.AcceptedRun {
	accepted := &stubs.AcceptedRun{ID: run.ID, ConversationID: run.ConversationID, Mode: run.Mode, Status: run.Status, SourceID: run.InputID, Receipt: "durable"}
	if run.Mode == Ephemeral {
		accepted.Receipt = "volatile"
	}
	return accepted
}
