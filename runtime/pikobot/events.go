package pikobot

import (
	"context"
	"sync"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pikobot"
)

// The types of event.
const (
	eventAccepted     = "accepted"
	eventInstructions = "instructions"
	eventDelta        = "delta"
	eventTool         = "tool"
	eventAssistant    = "assistant"
	eventSettled      = "settled"
	eventNotification = "notification"
	eventDiagnostic   = "diagnostic"
	eventStatus       = "extension_status"
	eventMissed       = "missed"
)

// Event is something that happened in an instance. It holds no secret.
type Event struct {
	Type string `json:"type"`
	// Channel, RunID and ConversationID are set for the events of a run.
	Channel        string    `json:"channel,omitzero"`
	RunID          string    `json:"runId,omitzero"`
	ConversationID string    `json:"conversationId,omitzero"`
	Data           api.Value `json:"data"`
}

// eventBacklog is how far a listener may fall behind before it misses events.
const eventBacklog = 4096

// hub passes events on without ever waiting. Its zero value is ready.
type hub struct {
	mu        sync.Mutex
	listeners map[chan Event]func(Event) bool
	closed    bool
}

// listen returns the events that wanted selects, and the function that closes their channel.
func (h *hub) listen(wanted func(Event) bool) (<-chan Event, func()) {
	events := make(chan Event, eventBacklog)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.listeners == nil {
		h.listeners = map[chan Event]func(Event) bool{}
	}
	if h.closed {
		close(events)
	} else {
		h.listeners[events] = wanted
	}
	return events, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.listeners[events] != nil {
			delete(h.listeners, events)
			close(events)
		}
	}
}

func (h *hub) send(e Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for events, wanted := range h.listeners {
		// A reader that is behind loses the pieces of a reply first, and so keeps room for the reply.
		// The last place is for telling it that it is about to miss more than that.
		switch room := eventBacklog - len(events); {
		case !wanted(e) || room == 0 || e.Type == eventDelta && room <= eventBacklog/2:
		case room == 1:
			events <- Event{Type: eventMissed, Data: &api.Object{}}
		default:
			events <- e
		}
	}
}

func (h *hub) closeAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for events := range h.listeners {
		close(events)
	}
	h.listeners, h.closed = nil, true
}

// Subscribe returns the events from now until ctx ends or the instance is
// closed. A reader that falls 4,096 events behind misses the later ones.
func (in *Instance) Subscribe(ctx context.Context) <-chan Event {
	events, stop := in.events.listen(func(Event) bool { return true })
	context.AfterFunc(ctx, stop)
	return events
}

// publish sends an event of a run, or for nil one that every channel gets.
func (in *Instance) publish(of *contract.Envelope, kind string, data any) {
	e := Event{Type: kind, Data: in.vault.Value(api.MustEncode(data))}
	if of != nil {
		e.Channel, e.RunID, e.ConversationID = of.Source.Channel, of.RunID, of.ConversationID
	}
	in.events.send(e)
}
