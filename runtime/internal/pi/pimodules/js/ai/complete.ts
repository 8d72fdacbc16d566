// Asks the host's models. Keys, addresses and providers' protocols are the host's business.
import * as host from "native:pi-ai";
import { reportInert } from "native:pi-exports";
import type { Block, Context, Message, Model } from "../types.ts";
import { AssistantMessageEventStream } from "./streams.ts";
import { normalizeContext } from "./transcript.ts";

type Ask = (model: Model, context: Context, options?: object) => AssistantMessageEventStream;
type ApiProvider = { api: string; stream: Ask; streamSimple: Ask };

const registered = new Map<string | undefined, { provider: ApiProvider; source?: string }>();

export function registerApiProvider(provider: ApiProvider, source?: string): void {
  registered.set(provider.api, { provider, source });
}

export function unregisterApiProviders(source: string): void {
  for (const [api, entry] of registered) if (entry.source === source) registered.delete(api);
}

export const resetApiProviders = (): void => registered.clear();
export const getApiProvider = (api?: string): ApiProvider | undefined => registered.get(api)?.provider;
export const getApiProviders = (): ApiProvider[] => Array.from(registered.values(), (entry) => entry.provider);

function failure(model: Model, error: unknown): Message {
  const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const usage = { ...none, totalTokens: 0, cost: { ...none, total: 0 } };
  const errorMessage = error instanceof Error ? error.message : String(error);
  const origin = { api: model.api, provider: model.provider, model: model.id };
  return { role: "assistant", content: [], ...origin, usage, stopReason: "error", errorMessage, timestamp: Date.now() };
}

/** The host answers whole, so each block is one delta. */
function replay(events: AssistantMessageEventStream, message: Message): void {
  events.push({ type: "start", partial: message });
  for (const [contentIndex, block] of (Array.isArray(message.content) ? message.content : ([] as Block[])).entries()) {
    const [kind, at] = [block.type.toLowerCase(), { contentIndex, partial: message }];
    const delta = block.text ?? block.thinking ?? JSON.stringify(block.arguments);
    events.push({ type: `${kind}_start`, ...at });
    events.push({ type: `${kind}_delta`, delta, ...at });
    events.push({ type: `${kind}_end`, ...(kind === "toolcall" ? { toolCall: block } : { content: delta }), ...at });
  }
  const reason = message.stopReason;
  events.push(
    reason === "error" || reason === "aborted"
      ? { type: "error", reason, error: message }
      : { type: "done", reason, message },
  );
}

const asking =
  (method: "stream" | "streamSimple"): Ask =>
  (model, context, options) => {
    const own = getApiProvider(model.api);
    if (own) return own[method](model, normalizeContext(context), options);
    const events = new AssistantMessageEventStream();
    const ask = async () => replay(events, (await host.complete(model, context, options)) as Message);
    ask().catch((error) => replay(events, failure(model, error)));
    return events;
  };

export const stream = asking("stream");
export const streamSimple = asking("streamSimple");
export const complete = async (...request: Parameters<Ask>): Promise<Message> => stream(...request).result();
export const completeSimple = async (...request: Parameters<Ask>): Promise<Message> =>
  streamSimple(...request).result();

/** The catalogue is the host's, and a module's top-level code has no host to ask. */
function catalogue(caller: string): { id: string; provider: string }[] {
  const models = host.models();
  if (!models) reportInert(caller, "@earendil-works/pi-ai");
  return models ?? [];
}

export const getProviders = (): string[] => [...new Set(catalogue("getProviders").map((model) => model.provider))];
export const getModels = (provider: string): object[] =>
  catalogue("getModels").filter((model) => model.provider === provider);
export const getModel = (provider: string, id: string): object | undefined =>
  catalogue("getModel").find((model) => model.provider === provider && model.id === id);
