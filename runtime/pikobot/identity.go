package pikobot

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pikobot"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/store"
)

// claim gives the run its identity, and makes it the only one in progress with its id.
func (r *Run) claim(options RunOptions) (err error) {
	in := r.in
	in.inbox.mu.Lock()
	defer in.inbox.mu.Unlock()
	if in.liveRun(options.ID) != nil {
		return api.Errorf(api.Busy, "the run %s is in progress", options.ID)
	} else if r.record, r.input, err = in.identify(options); err != nil {
		return err
	}
	r.record.Status, r.envelope = store.Running, in.envelopeOf(r.record)
	r.produced(r.record.InputID)
	in.inbox.started(r.record.ID)
	in.mu.Lock()
	defer in.mu.Unlock()
	in.runs[r.record.ID] = r
	return nil
}

func (in *Instance) identify(options RunOptions) (record store.Run, input string, err error) {
	if waiting := in.inbox.find(options.ID); waiting != nil && waiting.Mode == Ephemeral {
		return waiting.Run, waiting.text, nil
	} else if waiting == nil && (options.queued || in.inbox.remembers(options.ID)) {
		return record, "", missing("the message of the run %s is gone", options.ID)
	}
	kept, err := in.store.Run(options.ID)
	if err != nil {
		return record, "", err
	} else if kept == nil {
		record, err = in.newRecord(options)
		return record, "", err
	}
	if kept.InputID != "" {
		message, err := in.store.Source(kept.InputID)
		if err != nil {
			return record, "", err
		}
		input = message.Text
	}
	return *kept, input, in.store.SetRunStatus(kept.ID, store.Running)
}

func (in *Instance) newRecord(options RunOptions) (store.Run, error) {
	source := cmp.Or(options.Source, new(in.terminal()))
	record := store.Run{
		ID: cmp.Or(options.ID, rand.Text()), ConversationID: cmp.Or(options.ConversationID, mainConversation), Mode: cmp.Or(options.Mode, Foreground),
		Channel: source.Channel, Identity: source.Identity, Trusted: source.TrustedOwner, CitationRepair: options.CitationRepair,
	}
	if source.EventAt != nil {
		record.EventAt = jsonOf(source.EventAt)
	}
	if !slices.Contains([]string{Foreground, Scheduled, Review, Ephemeral}, record.Mode) {
		return record, invalid("%.100q is not a mode; use foreground, scheduled, review or ephemeral", record.Mode)
	} else if strings.Contains(record.ID, ":") {
		return record, invalid("a run's id may not have a colon")
	}
	return record, cmp.Or(checkLength("a run's id", record.ID, maxID), checkLength("a channel", record.Channel, maxID),
		checkLength("an identity", record.Identity, maxID), in.store.RequireConversation(record.ConversationID))
}

func (in *Instance) terminal() contract.Source {
	return contract.Source{Channel: terminalChannel, Identity: in.config.OwnerID, TrustedOwner: true}
}

func (in *Instance) envelopeOf(record store.Run) contract.Envelope {
	source := contract.Source{Channel: record.Channel, Identity: record.Identity, TrustedOwner: record.Trusted}
	if record.EventAt != "" {
		source.EventAt, _ = api.ParseJSON([]byte(record.EventAt)) // jsonOf wrote it
	}
	return contract.Envelope{
		OwnerID: in.config.OwnerID, InstanceID: in.id, ConversationID: record.ConversationID, RunID: record.ID, Source: source, Mode: record.Mode,
	}
}
