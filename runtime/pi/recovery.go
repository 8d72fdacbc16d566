package pi

import (
	"slices"
)

// follow returns the handler that stands in h's place now, or nil. So a fault
// in one handler does not let a tool call slip past the gates that come after it.
func (d *dispatch) follow(h *handler) *handler {
	s, old := d.session, h.extension
	if !old.generation.Faulted() {
		return h
	} else if !d.resumable {
		return nil
	}
	for d.generation.Faulted() {
		if !s.generations.AwaitRecovery(d.ctx, d.generation) {
			return nil
		}
		next, err := s.generations.Settled(d.ctx)
		if err != nil {
			d.cancel(err)
			return nil
		}
		d.generation = next
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	place := slices.Index(old.handlers[d.event], h)
	for _, x := range d.generation.extensions {
		if x.id == old.id && place >= 0 && place < len(x.handlers[d.event]) {
			return x.handlers[d.event][place]
		}
	}
	return nil
}
