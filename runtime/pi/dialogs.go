package pi

import (
	"context"
	"time"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pi"
)

// withdrawalGrace is how long a withdrawal waits for the host's UI function to
// notice that its context ended, so that it cannot overtake its own dialog.
const withdrawalGrace = 250 * time.Millisecond

func (s *Session) connectPrompts() {
	s.prompts.Concurrent = s.profile.Has(stubs.PromptsConcurrent)
	s.prompts.Timeout = s.profile.Budget(stubs.BudgetPrompt)
	s.prompts.Prepare = func(ctx context.Context) { s.outbox.Flush(ctx, -1) }
	s.prompts.Show = func(ctx context.Context, params wire.UIParams) (wire.UIResponse, error) {
		if hasUI, _ := read(s, func(st *state) bool { return *st.HasUI }); !hasUI {
			return wire.UIResponse{}, api.Errorf(api.NotSupported, "nobody can answer a dialog in this session")
		}
		return s.host.UI(ctx, params)
	}
	s.prompts.Withdraw = func(dialog wire.UIParams, returned <-chan struct{}) {
		dialog.Request = wire.UIRequest{Kind: "cancel", RequestID: dialog.RequestID}
		s.outbox.Force(func() {
			select {
			case <-returned:
			case <-time.After(withdrawalGrace):
			}
			s.sendUI(dialog)
		})
	}
}

// CancelPrompt closes a dialog, shown or queued, as if it were dismissed. Ids
// that match no open dialog change nothing. An empty requestID closes them all.
func (s *Session) CancelPrompt(extensionID, requestID string) {
	mark := s.outbox.Mark()
	s.prompts.Cancel(extensionID, requestID)
	s.flushBriefly(mark)
}

func (m uiMembers) Confirm(title, message string, options stubs.DialogOptions) (api.Task[bool], error) {
	request := wire.UIRequest{Kind: "confirm", Title: title, Message: message}
	return dialog(m, request, options, func(answer api.Value) bool { return answer == true })
}

func (m uiMembers) Select(title string, choices []string, options stubs.DialogOptions) (api.Task[*string], error) {
	return dialog(m, wire.UIRequest{Kind: "select", Title: title, Options: append([]string{}, choices...)},
		options, asText)
}

func (m uiMembers) Input(title, placeholder string, options stubs.DialogOptions) (api.Task[*string], error) {
	return dialog(m, wire.UIRequest{Kind: "input", Title: title, Placeholder: placeholder}, options, asText)
}

func (m uiMembers) Editor(title, prefill string) (api.Task[*string], error) {
	return dialog(m, wire.UIRequest{Kind: "editor", Title: title, Prefill: prefill}, stubs.DialogOptions{}, asText)
}

func asText(answer api.Value) *string {
	if text, ok := answer.(string); ok {
		return &text
	}
	return nil
}

// dialog queues a question now, so that questions keep their order, and returns
// the wait for its answer. convert gets nil when there is none.
func dialog[T any](
	m uiMembers, request wire.UIRequest, options stubs.DialogOptions, convert func(api.Value) T,
) (api.Task[T], error) {
	s := m.session
	if s.profile.Has(stubs.CallOptionsIgnored) {
		options = stubs.DialogOptions{}
	}
	request.Timeout = options.Timeout
	life, release := m.dialogLife(options)
	ticket, err := s.prompts.Submit(life, m.uiParams(request))
	if err != nil {
		release()
		return nil, err
	}
	if owner := m.owner(); owner != nil {
		owner.asked.Store(true)
	}
	m.countDialog(request, +1)
	return func(context.Context) (T, error) {
		defer release()
		defer m.countDialog(request, -1)
		answer, err := ticket.Wait()
		if lacking(err) && s.profile.Has(stubs.UnanswerableDismissed) {
			err = nil
		} else if lacking(err) {
			hint := stubs.Dialect().SettingHint("it counts as dismissed", stubs.UnanswerableFails)
			err = api.Errorf(api.NotSupported, "%v%s", err, hint)
		}
		if err != nil {
			m.fail("ui."+request.Kind, err)
		}
		return convert(answer), err
	}, nil
}

// dialogLife also ends if the invocation that asks is cut short. Its question would
// otherwise hold up all later ones, where a ctx outlives its invocation.
func (m uiMembers) dialogLife(options stubs.DialogOptions) (context.Context, func()) {
	life, release := m.bounded(options.Signal, options.Timeout)
	owner := m.owner()
	if owner == nil || owner.scope.Context().Err() != nil {
		return life, release
	}
	life, withdraw := context.WithCancel(life)
	unwatch := context.AfterFunc(owner.scope.Context(), func() {
		if owner.scope.Interrupted() {
			withdraw()
		}
	})
	return life, func() {
		unwatch()
		withdraw()
		release()
	}
}

// bounded returns the call's life, cut short by a signal and a timeout in milliseconds.
func (c caller) bounded(signal api.Ref, timeout *float64) (context.Context, func()) {
	life, release := engine.WithSignal(c.life(), c.generation.js, signal)
	if timeout == nil || !(*timeout > 0 && *timeout < 1e12) {
		return life, release
	}
	life, cancel := context.WithTimeout(life, time.Duration(*timeout*float64(time.Millisecond)))
	return life, func() {
		cancel()
		release()
	}
}

// countDialog announces when the session begins and ceases to wait for the user.
func (m uiMembers) countDialog(request wire.UIRequest, change int) {
	event := ""
	m.session.locked(func() {
		st := &m.session.state
		if st.openDialogs == 0 {
			event, st.firstDialog = contract.EventUIPromptStart, request
		}
		st.openDialogs += change
		if st.openDialogs == 0 {
			event, request = contract.EventUIPromptEnd, st.firstDialog
		}
	})
	if hasUI, _ := read(m.session, func(st *state) bool { return *st.HasUI }); event != "" && hasUI {
		payload := contract.UIPromptStartEvent{Reason: "ui_prompt", Kind: request.Kind, Title: request.Title}
		m.announce(event, api.MustEncode(payload).(*api.Object))
	}
}
