// The host's models, as providers in pi's ModelRuntime.
import { createAssistantMessageEventStream, InMemoryCredentialStore } from "@earendil-works/pi-ai";
import { ModelRuntime } from "@earendil-works/pi-coding-agent";
import { type Json, WireError } from "./rpc.ts";
import type { Session } from "./session.ts";

/** Makes a ModelRuntime without pi's own providers, so that none of the user's keys is looked at. */
export async function createModels(): Promise<ModelRuntime> {
  const runtime: Json = await ModelRuntime.create({
    credentials: new InMemoryCredentialStore(),
    modelsPath: null,
    refreshOnCreate: false,
  });
  runtime.defaultBuiltins.clear();
  runtime.configureRadiusProviders();
  runtime.rebuildProviders();
  return runtime;
}

export function offerModels(session: Session, { model, models, scopedModels, thinkingLevel }: Json): void {
  const { pi } = session;
  const streamSimple = (chosen: Json, context: Json, options?: Json) => {
    const stream = createAssistantMessageEventStream();
    session.ask("extensions.model.complete", { model: chosen, context, options }).then(
      (message) => stream.push({ type: "done", reason: message.stopReason, message }),
      ({ message }) =>
        stream.push({
          type: "error",
          reason: "error",
          error: { role: "assistant", content: [], stopReason: "error", errorMessage: message } as Json,
        }),
    );
    return stream;
  };
  const all: Json[] = [
    ...(models ?? []),
    ...(model && !models?.some(({ id }: Json) => id === model.id) ? [model] : []),
  ];
  for (const [provider, own] of Map.groupBy(all, (each) => each.provider)) {
    const complete = own.map((each) => ({ name: each.id, input: ["text"], ...each }));
    pi.modelRuntime.registerProvider(provider, {
      api: "host",
      baseUrl: "host:",
      apiKey: "held by the host",
      models: complete,
      streamSimple,
    });
  }
  if (model) pi.agent.state.model = pi.modelRuntime.getModel(model.provider, model.id) ?? model;
  if (thinkingLevel) pi.agent.state.thinkingLevel = thinkingLevel;
  if (scopedModels) pi.setScopedModels(scopedModels);
}

export async function streamModel(
  session: Session,
  { providerId, modelId, context, options, callId }: Json,
  signal: AbortSignal,
): Promise<object> {
  const model = session.pi.modelRuntime.getModel(providerId, modelId);
  if (!model) throw new WireError("NOT_FOUND", `there is no model ${modelId} of ${providerId}`);
  const stream = session.pi.modelRuntime.streamSimple(model, context, { ...options, signal });
  for await (const event of stream) await session.ask("extensions.agents.event", { callId, event });
  return stream.result();
}
