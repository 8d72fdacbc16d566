package inbox

import (
	"cmp"
	"context"
	"sync"
)

// Serve calls answer for the waiting messages until ctx ends: for up to limit at a time, and for
// those of one conversation in order.
func (b *Inbox) Serve(ctx context.Context, limit int, answer func(runID string)) {
	var answering sync.WaitGroup
	defer answering.Wait()
	occupied := map[string]bool{} // the conversations that are being answered; guarded by b.mu
	for ctx.Err() == nil {
		b.mu.Lock()
		for _, m := range b.waiting {
			if m.Taken || occupied[m.ConversationID] || len(occupied) == limit {
				continue
			}
			m.Taken, occupied[m.ConversationID] = true, true
			answering.Go(func() {
				answer(m.ID)
				b.mu.Lock()
				defer b.mu.Unlock()
				m.Taken = ctx.Err() == nil // if its run never began, a later Serve may have it
				delete(occupied, m.ConversationID)
				b.wake()
			})
		}
		b.changed = cmp.Or(b.changed, make(chan struct{}))
		changed := b.changed
		b.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (b *Inbox) wake() {
	if b.changed != nil {
		close(b.changed)
		b.changed = nil
	}
}
