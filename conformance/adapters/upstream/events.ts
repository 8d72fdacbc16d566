// Each event goes to the method of pi that its own agent loop would call. The folding is all pi's.
import { isDeepStrictEqual } from "node:util";
import type { ExtensionRunner } from "@earendil-works/pi-coding-agent";
import { emitProjectTrustEvent } from "./internals.ts";
import type { Json } from "./rpc.ts";
import type { Session } from "./session.ts";
import { run, standIn } from "./tools.ts";

type Outcome = { result?: unknown; edited?: object };
type Emitter = (session: Session, event: Json) => Promise<Outcome>;

const folded =
  (fold: (runner: ExtensionRunner, event: Json) => Promise<unknown>): Emitter =>
  async ({ runner }, event) => ({ result: await fold(runner, event) });

/** pi runs context and context_with_system in one call, and the wire sends them apart. */
const context = folded(async (runner, { type, messages }) => {
  const extensions = Reflect.get(runner, "extensions").map((extension: Json) => ({
    ...extension,
    handlers: new Map([[type, extension.handlers.get(type)]]),
  }));
  const narrowed: ExtensionRunner = Object.create(runner, { extensions: { value: extensions } });
  return { messages: await narrowed.emitContext(messages) };
});

const boundary = folded(async (runner, event) => {
  const { entries, continue: goOn } = await runner.emitBoundary(event, () => event.context);
  return { entries, continue: goOn };
});

const emitters: Record<string, Emitter> = {
  context,
  context_with_system: context,
  turn_end: boundary,
  agent_before_settle: boundary,
  input: folded((runner, e) => runner.emitInput(e.text, e.images, e.source, e.streamingBehavior)),
  user_bash: folded((runner, e) => runner.emitUserBash(e)),
  before_provider_request: folded((runner, e) => runner.emitBeforeProviderRequest(e.payload)),
  before_provider_headers: folded((runner, e) => runner.emitBeforeProviderHeaders(e.headers)),
  cache_warming_decision: folded(async (runner, e) => ({ action: await runner.emitCacheWarmingDecision(e) })),
  message_end: folded((runner, e) => runner.emitMessageEnd(e).then((message) => message && { message })),
  resources_discover: folded(async (runner, e) => {
    const found = Object.entries(await runner.emitResourcesDiscover(e.cwd, e.reason));
    return Object.fromEntries(found.map(([kind, resources]) => [kind, resources.map(({ path }) => path)]));
  }),

  async project_trust(session, event) {
    const { result, errors } = await emitProjectTrustEvent(session.loaded, event, session.runner.createContext());
    for (const error of errors) session.report(error);
    return { result };
  },

  // pi builds its prompt from options, and the wire has the finished text.
  async before_agent_start({ runner }, { systemPrompt, systemPromptOptions, ...trigger }) {
    const after = await runner.emitBeforeAgentStart(trigger, {
      ...systemPromptOptions,
      forceSystemPrompt: systemPrompt,
    });
    const { forceSystemPrompt, ...options } = after.systemPromptOptions;
    const changes = {
      ...(forceSystemPrompt !== systemPrompt && { systemPrompt: forceSystemPrompt }),
      ...(after.messages.length > 0 && { messages: after.messages }),
    };
    return { result: Object.keys(changes).length > 0 ? changes : undefined, edited: { systemPromptOptions: options } };
  },

  // What a verdict or a throw means is the agent loop's to say: the tool runs or it does not.
  async tool_call({ pi }, event) {
    let verdict: object | undefined;
    let input: unknown;
    const beforeToolCall = async (call: Json) => {
      input = call.args;
      verdict = await pi.agent.beforeToolCall?.(call);
      return verdict;
    };
    const { isError, result } = await run(standIn({ name: event.toolName }), event, { beforeToolCall });
    return {
      result: isError ? { ...verdict, block: true, reason: (result.content[0] as Json).text } : verdict,
      edited: { input },
    };
  },

  async tool_result({ pi }, event) {
    const fields = ({ content, details, structuredContent, isError, usage }: Json) => ({
      content,
      details,
      structuredContent,
      isError,
      usage,
    });
    const tool = standIn({ name: event.toolName }, () => structuredClone(fields(event)));
    const { result, isError } = await run(tool, event, { afterToolCall: pi.agent.afterToolCall });
    const amended = fields({ ...result, isError });
    return { result: isDeepStrictEqual(amended, fields(event)) ? undefined : amended };
  },
};

const plain = folded((runner, event) => runner.emit(event));

/** The events whose payload has a signal, which JSON cannot carry. */
const cancellable = ["session_before_compact", "session_before_tree"];

export function emit(session: Session, event: Json, signal: AbortSignal): Promise<Outcome> {
  return (emitters[event.type] ?? plain)(session, cancellable.includes(event.type) ? { ...event, signal } : event);
}
