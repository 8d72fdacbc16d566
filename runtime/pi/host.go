package pi

import (
	"context"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/pi/internal/serial"
)

// This file is how members reach the host: in order, and never on the loop.

// tell queues a call to the host. If it fails, that is a diagnostic for member.
func (x *extension) tell(member string, send func(ctx context.Context) error) error {
	s := x.session
	queued := s.outbox.Add(func() {
		if err := send(s.ctx); err != nil {
			x.fail(member, err)
		}
	})
	if !queued {
		return api.Errorf(api.Busy, "%s: more than %d calls are waiting for the host", member, serial.Limit)
	}
	return nil
}

// ifOffered drops the error of a host that lacks a part which it may do without.
func ifOffered(err error) error {
	if lacking(err) {
		return nil
	}
	return err
}

func lacking(err error) bool {
	code := api.CodeOf(err)
	return code == api.NotSupported || code == api.UnknownMethod
}

// ask calls the host once it has heard all earlier calls, and waits for the
// answer until life ends. What the host has begun by then is not undone.
func ask[T any](life context.Context, s *Session, send func() (T, error)) (answer T, err error) {
	type reply struct {
		answer T
		err    error
	}
	replied := make(chan reply, 1)
	s.outbox.Flush(life, -1)
	if life.Err() == nil {
		go func() {
			answer, err := send()
			replied <- reply{answer, err}
		}()
	}
	select {
	case r := <-replied:
		if life.Err() == nil {
			return r.answer, r.err
		}
	case <-life.Done():
	}
	return answer, abortError(life)
}

// abortError is what JavaScript gets for work whose context has ended.
func abortError(ctx context.Context) error {
	return &api.Error{Code: api.Aborted, Name: "AbortError", Message: context.Cause(ctx).Error()}
}
