package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/runtime/pi/session/internal/message"
)

const (
	reasonManual    = "manual"
	reasonThreshold = "threshold"
	reasonOverflow  = "overflow"

	// Neither is more than a quarter of the context window.
	reserveTokens    = 16_384
	keepRecentTokens = 20_000

	longestQuotedResult = 2000
	summaryPrompt       = "Summarize this conversation so that an agent can go on from the summary alone. " +
		"Keep the goal, the decisions, the files that were touched and what is left to do."
)

var (
	errNothingToCompact = errors.New("the conversation is too short to compact")
	errCompactionVetoed = api.Errorf(api.Denied, "an extension cancelled the compaction")
)

// isOverflow recognises a server's refusal of too long a request, for which there is no standard code.
func isOverflow(err error) bool {
	return err != nil && regexp.MustCompile(`(?i)context[ _](length|window|size)|(prompt|input) is too long`).
		MatchString(err.Error())
}

type compactionRequest struct {
	instructions string
	done         chan struct{}
	entry        *api.Object
	err          error
}

// requestCompaction queues a compaction for the next turn boundary, and waits for it.
func (s *Agent) requestCompaction(ctx context.Context, instructions string) (*api.Object, error) {
	request := &compactionRequest{instructions: instructions, done: make(chan struct{})}
	s.locked(func() {
		s.queue.compactions = append(s.queue.compactions, request)
		if s.closed {
			s.refuseCompactions(errClosed)
		}
		s.wake()
	})
	select {
	case <-request.done:
		return request.entry, request.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// refuseCompactions needs mu.
func (s *Agent) refuseCompactions(cause error) {
	for _, request := range s.queue.compactions {
		request.err = cause
		close(request.done)
	}
	s.queue.compactions = nil
}

// compactIfAsked serves all waiting requests with one compaction.
func (r *run) compactIfAsked() {
	var requests []*compactionRequest
	r.locked(func() { requests, r.queue.compactions = r.queue.compactions, nil })
	if requests == nil {
		return
	}
	entry, err := r.compact(reasonManual, requests[0].instructions)
	for _, request := range requests {
		request.entry, request.err = entry, err
		close(request.done)
	}
}

func (r *run) compactIfFull() {
	var tokens int
	r.locked(func() { tokens = r.tokens() })
	if window := r.contextWindow(); tokens > window-min(reserveTokens, window/4) {
		r.compactFor(reasonThreshold)
	}
}

// compactFor reports whether it succeeded. A failure is an event, and the turn goes on without.
func (r *run) compactFor(reason string) bool {
	_, err := r.compact(reason, "")
	return err == nil
}

func (r *run) compact(reason, instructions string) (entry *api.Object, err error) {
	window := r.contextWindow()
	var branch, messages []*api.Object
	var ids []string
	var tokens int
	r.locked(func() {
		branch, tokens = r.journal.Branch(r.journal.LeafID), r.tokens()
		messages, ids = message.OfEntries(r.journal.InContext())
	})
	cut := cutPoint(messages, min(keepRecentTokens, window/4))
	if r.ctx.Err() != nil || cut == 0 {
		return nil, cmp.Or(context.Cause(r.ctx), errNothingToCompact)
	}
	none := []string{}
	preparation := api.ObjectOf("firstKeptEntryId", ids[cut], "messagesToSummarize", messages[:cut],
		"turnPrefixMessages", none, "isSplitTurn", false,
		"tokensBefore", tokens, "fileOps", api.ObjectOf("read", none, "written", none, "edited", none),
		"settings", api.ObjectOf("enabled", true, "reserveTokens", min(reserveTokens, window/4),
			"keepRecentTokens", min(keepRecentTokens, window/4)))
	about := api.ObjectOf("reason", reason, "willRetry", reason == reasonOverflow)
	before := about.Clone().Set("preparation", preparation).Set("branchEntries", api.MustEncode(branch))
	if instructions != "" {
		before.Set("customInstructions", instructions)
	}
	verdict, err := r.ask(r.ctx, contract.EventSessionBeforeCompact, before)
	offered := verdict.Object("compaction")
	summary := offered.Text("summary")
	fromExtension := summary != ""
	if api.Truthy(verdict.Get("cancel")) {
		err = errCompactionVetoed
	} else if err == nil && !fromExtension {
		summary, err = r.summarize(r.ctx, messages[:cut], instructions)
	}
	about.Set("fromExtension", fromExtension)
	if err == nil {
		fields := api.ObjectOf("summary", summary,
			"firstKeptEntryId", cmp.Or(offered.Text("firstKeptEntryId"), ids[cut]),
			"tokensBefore", tokens, "details", offered.Get("details"), "fromHook", fromExtension)
		r.locked(func() { entry, err = r.append(entryCompaction, fields) })
	}
	if err != nil {
		r.notify(r.ctx, contract.EventSessionCompactFailed, about.Set("aborted", r.ctx.Err() != nil ||
			errors.Is(err, errCompactionVetoed)).Set("errorMessage", err.Error()))
		return nil, err
	}
	r.push()
	r.notify(r.ctx, contract.EventSessionCompact, about.Set("aborted", false).Set("compactionEntry", entry))
	return entry, nil
}

// cutPoint returns the first message to keep, or 0 if nothing can go. It never
// parts a tool's result from its call. If all would fit, it keeps the last exchange.
func cutPoint(messages []*api.Object, budget int) int {
	first := 0
	if len(messages) > 0 && messages[0].Text("summary") != "" {
		first = 1 // a summary of only the last summary gains nothing
	}
	cut, lastPrompt, last := 0, 0, 0
	for i, m := range slices.Backward(messages) {
		budget -= message.Tokens(m)
		if budget < 0 && cut > 0 {
			return cut
		} else if role := m.Text("role"); i > first && role != message.RoleToolResult && !message.Failed(m) {
			cut, last = i, cmp.Or(last, i)
			if role == message.RoleUser {
				lastPrompt = cmp.Or(lastPrompt, i)
			}
		}
	}
	return cmp.Or(lastPrompt, last)
}

func (c *conversation) summarize(ctx context.Context, messages []*api.Object, instructions string) (string, error) {
	var transcript strings.Builder
	for _, m := range message.ForModel(messages) {
		text := message.Text(m)
		if m.Text("role") == message.RoleToolResult {
			text = fmt.Sprintf("%.*s", longestQuotedResult, text)
		}
		fmt.Fprintf(&transcript, "[%s] %s\n", m.Text("role"), text)
		for _, call := range message.Blocks(m, "toolCall") {
			fmt.Fprintf(&transcript, "[call] %s %s\n", call.Text("name"), call.Object("arguments").Clone())
		}
	}
	t, err := c.boundTarget()
	if err != nil {
		return "", err
	}
	// The hooks fire, since an extension's header may be what the server needs.
	reply, err := c.query(ctx, query{target: t, hooks: true, conversation: api.ObjectOf(
		"systemPrompt", strings.TrimSpace(summaryPrompt+"\n"+instructions), "messages", []*api.Object{
			message.User(transcript.String()),
		})})
	err = cmp.Or(err, stopReasonOf(reply).Err()) // a summary that was cut off would permanently lose the rest
	if err == nil && strings.TrimSpace(message.Text(reply)) == "" {
		err = errors.New("the model's summary is empty")
	}
	return message.Text(reply), err
}
