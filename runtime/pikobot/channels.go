package pikobot

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/runtime/pikobot/internal/registry"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pikobot"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/artifact"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/store"
)

var reservedChannels = []string{"schedule", "review", "global", terminalChannel}

// channel is a module's transport.
type channel struct {
	stubs.ChannelAdapter
	module *module
	// stopEvents ends the feed of events, and drained is closed once onOutput has had the last.
	stopEvents func()
	drained    chan struct{}
	detaching  sync.Once
}

func (a adapter) RegisterChannel(adapter stubs.ChannelAdapter) (api.Task[api.Value], error) {
	c := &channel{ChannelAdapter: adapter, module: a.module, drained: make(chan struct{})}
	if err := channelName.check(c.ID); err != nil {
		return nil, err
	} else if slices.Contains(reservedChannels, c.ID) {
		return nil, invalid("the channel id %q is reserved", c.ID)
	} else if c.Start == nil || c.Close == nil {
		return nil, invalid("the channel %s needs the functions start and close", c.ID)
	} else if _, err := c.recipients(); err != nil {
		return nil, err
	}
	events, stop := a.in.events.listen(func(e Event) bool {
		return c.OnOutput != nil && (e.Channel == "" || e.Channel == c.ID)
	})
	c.stopEvents = stop
	if err := a.in.channels.Add(a.Member, c); err != nil {
		stop()
		return nil, a.registered(err)
	}
	go c.feed(events)
	return func(ctx context.Context) (api.Value, error) {
		err := a.run(ctx, stubs.BudgetChannelStart, calling(c.Start))
		if err == nil {
			return nil, nil
		}
		ctx, cancel := a.in.timed(ctx, stubs.BudgetShutdown)
		defer cancel()
		c.detach(ctx)
		return nil, fmt.Errorf("the channel %s did not start: %w", c.ID, err)
	}, nil
}

func channelConflict(added, held *channel) error {
	if added.ID == held.ID {
		return invalid("the channel id %q is taken by %s", added.ID, held.module.id)
	}
	return nil
}

func (c *channel) feed(events <-chan Event) {
	defer close(c.drained)
	for e := range events {
		if m := c.module; m.Is(registry.Loading, registry.Active, registry.Stopping) {
			m.reportHook(c.ID+".onOutput",
				m.run(context.Background(), stubs.BudgetHook, calling(c.OnOutput, api.MustEncode(e))))
		}
	}
}

// detach refuses further input, lets the channel have the events that it is owed, and closes it.
func (c *channel) detach(ctx context.Context) {
	c.detaching.Do(func() {
		m := c.module
		m.in.channels.Remove(func(other *channel) bool { return other == c })
		c.stopEvents()
		// Half of the time at most, so that a stuck onOutput cannot keep close from being called.
		waiting, cancel := context.WithTimeout(ctx, m.in.contract.Profile.Budget(stubs.BudgetShutdown)/2)
		defer cancel()
		select {
		case <-c.drained:
		case <-waiting.Done():
		}
		m.reportHook(c.ID+".close", m.run(ctx, "", calling(c.Close)))
	})
}

func (in *Instance) channel(id string) *channel {
	for _, c := range in.channels.All() {
		if c.ID == id {
			return c
		}
	}
	return nil
}

type recipient struct {
	Name string   `json:"name"`
	Send api.Func `json:"send"`
}

// recipients reads the deliveries as they are now. Loop only.
func (c *channel) recipients() (all []recipient, err error) {
	if c.Deliveries == nil {
		return nil, nil
	}
	listed, err := c.module.helper("recipients", c.Deliveries)
	if err == nil {
		err = api.Decode(listed, &all)
	}
	for _, r := range all {
		id, target, qualified := strings.Cut(r.Name, ":")
		if id != c.ID || qualified && target == "" || checkLength("", r.Name, maxID) != nil || r.Send == nil {
			return nil, invalid(
				"the delivery %.100q must be named %s or %[2]s:TARGET, in up to %d characters, and be a function",
				r.Name, c.ID, maxID)
		}
	}
	return all, err
}

// ChannelsDeliver sends a message at most once for its id, unless the channel says that trying again is safe.
func (in operations) ChannelsDeliver(ctx context.Context, args *api.Object) (any, error) {
	name, text := args.Text("recipient"), in.vault.Text(args.Text("text"))
	id, _, _ := strings.Cut(name, ":")
	leave, err := in.desk.Enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	var send api.Value
	c := in.channel(id)
	if c != nil {
		send, err = c.module.ask(ctx, stubs.BudgetHook, func(*engine.Scope) (api.Value, error) {
			all, err := c.recipients()
			if i := slices.IndexFunc(all, func(r recipient) bool { return r.Name == name }); i >= 0 {
				return all[i].Send, nil
			}
			return nil, err
		})
	}
	if send == nil {
		return nil, cmp.Or(err, missing("no channel delivers to %q", name))
	}

	d := store.Delivery{ID: cmp.Or(args.Text("id"), rand.Text()), Digest: artifact.Hash(name + "\n" + text)}
	earlier, err := in.store.IntendDelivery(d, in.config.Limits.NotificationsPerDay)
	if err != nil {
		return nil, err
	} else if earlier != nil {
		return deliveryReceipt(*earlier, ""), nil
	}
	var problem string
	d.State, d.RemoteID, problem = c.send(ctx, send, text, d.ID)
	receipt := deliveryReceipt(d, problem)
	in.events.send(Event{Type: eventNotification, Channel: c.ID, Data: receipt})
	return receipt, in.store.ConcludeDelivery(d)
}

// send calls a delivery. Any failure that does not say otherwise may have reached the recipient.
func (c *channel) send(ctx context.Context, send api.Value, text, id string) (state, remoteID, problem string) {
	m := c.module
	returned, err := m.ask(ctx, stubs.BudgetHook, func(scope *engine.Scope) (api.Value, error) {
		return m.helper("deliver", send, text, id, scope.Signal())
	})
	if err != nil {
		return store.Uncertain, "", err.Error()
	}
	outcome, _ := m.in.vault.Value(returned).(*api.Object)
	switch remoteID, names := decoded[string](outcome.Get("remoteId")), decoded[[]string](outcome.Get("names")); {
	case remoteID != "":
		return store.Accepted, remoteID, ""
	case slices.Contains(names, "RetryableDelivery"):
		return store.Retryable, "", outcome.Text("message")
	case slices.Contains(names, "RejectedDelivery"):
		return store.Rejected, "", outcome.Text("message")
	}
	return store.Uncertain, "", cmp.Or(outcome.Text("message"), "the channel gave no remoteId")
}

func deliveryReceipt(d store.Delivery, problem string) *api.Object {
	return api.ObjectOf("id", d.ID, "state", d.State, "remoteId", optional(d.RemoteID), "error", optional(problem))
}
