package conformance_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/api/wire"
	"github.com/pikit-dev/pikit/conformance"
	"github.com/pikit-dev/pikit/conformance/report"
)

// broken is a runtime with one fault, and the cases that must catch it.
type broken struct {
	name     string
	runtime  conformance.Runtime
	caughtBy []string
}

func fault(name string, runtime conformance.Runtime, caughtBy ...string) broken {
	return broken{name, runtime, caughtBy}
}

// inExtensions are the faults that testdata/faulty.ts puts between an extension and its pi.
func inExtensions() map[string][]broken {
	shim := func(name string, caughtBy ...string) broken { return fault(name, withFault(name), caughtBy...) }
	return map[string][]broken{
		"desktop": {
			shim("missingMember", "members/pi.sendMessage/inert", "members/pi.getSessionName/present"),
			shim("missingTheme", "members/ctx.ui.theme/inert", "members/ctx.ui.setEditorComponent/inert",
				"members/ctx.mode/present"),
			shim("throwingStub", "members/ctx.ui.setWidget/inert"),
			shim("truthyStubs", "members/ctx.ui.getEditorText/inert", "members/ctx.ui.custom/inert"),
			shim("silentNotices", "prompts/notices-and-status-lines"),
			shim("alwaysConfirms", "prompts/answers"),
			shim("dismissalRejects", "prompts/timeout", "prompts/abort-values"),
			shim("noSessionStart", "loading/report-names-registrations"),
			shim("handlersNotAwaited", "folds/prompt-chains"),
			shim("onlyPluginModels", "models/set-model-while-idle"),
			shim("execThroughShell", "exec/output-and-code"),
			shim("uncloneableSchemas", "tools/execute"),
			shim("headersOncePerPrompt", "events/headers-for-every-request"),
		},
		"headless": {
			shim("forgetfulEntries", "entries/append"),
			shim("deafBus", "bus/extensions-talk"),
		},
	}
}

func onPayload(event string, change func(payload *api.Object)) conformance.Runtime {
	return misreading(wire.MethodEmit, func(params *api.Object) {
		if params.Text("event") == event {
			change(params.Object("payload"))
		}
	})
}

func onTheWire() map[string][]broken {
	policy := func(policy, value string, caughtBy ...string) broken {
		return fault(policy+" is "+value, withPolicy(policy, value), caughtBy...)
	}
	fold := func(event, fold string, caughtBy ...string) broken {
		return fault(event+" folds as "+fold, withFold(event, fold), caughtBy...)
	}
	return map[string][]broken{
		"desktop": {
			fault("a missing export sinks the load", withSource(`"@earendil-works/pi-tui"`, `"./kit.ts"`),
				"loading/host-modules", "loading/terminal-import-is-diagnosed-on-use"),
			fault("the older package names are missing", withSource("@mariozechner/", "@nowhere/"),
				"loading/host-modules"),
			fault("an inert export is diagnosed when it is read",
				withSource("typeof SelectList", "(new SelectList(), typeof SelectList)"),
				"loading/terminal-import-is-diagnosed-on-use"),
			fault("systemPrompt is an array", onPayload("before_agent_start", func(payload *api.Object) {
				payload.Set("systemPrompt", []api.Value{payload.Get("systemPrompt")})
			}), "events/before_agent_start/delivered"),
			fault("a payload field is absent", onPayload("tool_call", func(payload *api.Object) {
				payload.Delete("toolCallId")
			}), "events/tool_call/delivered"),
			fault("a stale context crashes the runtime", tampered(nil, func(message *api.Object) error {
				if strings.Contains(message.String(), "<AbortError>") {
					return errors.New("uncaught AbortError")
				}
				return nil
			}), "lifecycle/late-calls-are-rejected"),
			fault("null is sent for nothing", misreporting(wire.MethodUI, func(params *api.Object) {
				if request := params.Object("request"); request.Get("text") == nil {
					request.Set("text", api.Null)
				}
			}), "prompts/notices-and-status-lines"),
			fault("pushed state is dropped", misreading(wire.MethodUpdateSession, func(params *api.Object) {
				params.Set("state", &api.Object{})
			}), "session/facts"),
			fault("extensions load in reverse",
				misreading(wire.MethodOpenSession, func(params *api.Object) { slices.Reverse(params.List("paths")) }),
				"tools/earlier-name-wins"),
			fault("inert members are silent", withoutDiagnostics("unsupported_api"),
				"members/ctx.sessionManager.getEntries/inert", "events/input/deferred"),
			fault("a shadowed command is silent", withoutDiagnostics("rejected_registration"),
				"commands/resolution-order", "commands/shadowed-later"),
			fault("a throw is swallowed", withoutDiagnostics("handler_error"),
				"events/throw-is-counted-and-passed-over"),
			fault("a deferred event fires", withProfile(func(profile *api.Object) {
				profile.Object("events").Set("input", api.ObjectOf("capability", "notification"))
			}), "events/deferred-is-accepted"),
			policy("failingGate", "blocks", "folds/throwing-gate-allows", "folds/stalled-gate-allows"),
			policy("lateCalls", "session", "lifecycle/late-calls-are-rejected",
				"lifecycle/signal-aborts-when-the-handler-ends"),
			policy("toolCollisions", "override", "tools/earlier-name-wins"),
			policy("commandCollisions", "number", "commands/resolution-order"),
			policy("badRegistrations", "throw", "tools/invalid-is-dropped"),
			policy("prompts", "concurrent", "prompts/one-at-a-time"),
			policy("callOptions", "honored", "prompts/options-are-ignored"),
			policy("execKill", "graceful", "exec/timeout-and-signal"),
			policy("modelChanges", "always", "models/set-model-while-idle"),
			policy("flagValues", "host", "commands/flags-give-their-defaults"),
			fold("context", "chainedVisibleMessages", "folds/last-messages"),
			fold("tool_call", "stopAtBlock", "folds/first-block"),
			fold("tool_result", "chainedResult", "folds/merged-result"),
			fold("before_provider_headers", "sharedHeaders", "folds/headers-discarded-after-a-throw"),
		},
		"headless": {
			policy("failingGate", "allows", "folds/throwing-gate-blocks", "folds/stalled-gate-blocks"),
			policy("lateCalls", "invocation", "lifecycle/context-outlives-its-handler",
				"exec/program-outlives-its-handler"),
			policy("unsubscribe", "none", "events/unsubscribe"),
			policy("toolCollisions", "reject", "tools/override"),
			policy("callsDuringLoad", "work", "loading/actions-throw-in-a-factory"),
			policy("thinkingLevels", "asGiven", "models/thinking-level-is-clamped"),
			fold("tool_call", "firstBlock", "folds/input-is-mutable", "folds/block-ends-the-dispatch"),
			fold("before_agent_start", "chainedPrompt", "folds/prompt-and-messages-chain"),
			fold("before_provider_request", "lastPayload", "folds/payload-chains"),
			fold("session_before_compact", "anyCancel", "folds/cancel-ends-a-compaction"),
		},
	}
}

func TestBrokenRuntimesAreCaught(t *testing.T) {
	// Many of them spend their time waiting for a request that never comes, so more run at once than there are cores.
	var running sync.WaitGroup
	places := make(chan struct{}, 6)
	shimmed := inExtensions()
	for profile, faults := range onTheWire() {
		whole := load(t, "pi", profile)
		for _, f := range slices.Concat(faults, shimmed[profile]) {
			running.Go(func() {
				places <- struct{}{}
				defer func() { <-places }()
				t.Run(profile+"/"+f.name, func(t *testing.T) {
					for _, c := range only(t, whole, f.caughtBy...).Run(t.Context(), f.runtime,
						conformance.Options{Timeout: 10 * time.Second}).Cases {
						// A refused handshake or a hang would be the wrapper's own mistake.
						if c.Status != conformance.Failed || c.Failure.Cause != conformance.Mismatch &&
							!strings.Contains(c.Failure.Message, "uncaught") {
							t.Errorf("%s: %s, want a mismatch\n%s", c.Name, c.Status, report.Explain(c))
						}
					}
				})
			})
		}
	}
	running.Wait()
}

// Without this, a case could fail for the wrapper's sake and not the fault's.
func TestTheWrappersThemselvesBreakNothing(t *testing.T) {
	for profile, faults := range inExtensions() {
		var names []string
		for _, f := range faults {
			names = append(names, f.caughtBy...)
		}
		for _, c := range only(t, load(t, "pi", profile), names...).Run(t.Context(), withFault("none"),
			conformance.Options{}).Cases {
			if c.Status != conformance.Passed {
				t.Errorf("%s: %s\n%s", c.Name, c.Status, report.Explain(c))
			}
		}
	}
}
