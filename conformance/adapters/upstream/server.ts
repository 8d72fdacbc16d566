// The wire's methods, each handed to the part of pi that has the same job.
import { setTimeout as sleep } from "node:timers/promises";
import { initTheme, VERSION } from "@earendil-works/pi-coding-agent";
import { catalog } from "./catalog.ts";
import { emit } from "./events.ts";
import { createMarkdownTransform } from "./internals.ts";
import { streamModel } from "./models.ts";
import { type Json, listen, WireError } from "./rpc.ts";
import { Session, sessions } from "./session.ts";
import { executeTool } from "./tools.ts";

/** How long shutdown handlers get when the host has moved on. pi itself would wait for ever. */
const farewellMilliseconds = 1000;

async function closeAll(): Promise<void> {
  const open = [...sessions.values()];
  await Promise.race([Promise.all(open.map((session) => session.close("quit"))), sleep(farewellMilliseconds)]);
  for (const session of open) session.dispose();
}

function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new WireError("NOT_FOUND", `there is no ${what}`);
  return value;
}

const inSession: Record<string, (session: Session, params: Json, signal: AbortSignal) => unknown> = {
  "session.describe": (session) => catalog(session),
  "session.update": (session, { state }) => session.update(state),
  "session.abort": (session) => session.abort(),
  "session.reload": (session, { paths }) => session.reload(paths),
  "extensions.cancel": (session, { callId }) => session.calls.get(callId)?.abort(),
  "extensions.ui.cancel": (session, { requestId }) => session.ui.dismiss(requestId),
  "extensions.events.emit": (session, { event, payload }, signal) => emit(session, { ...payload, type: event }, signal),
  "extensions.agents.stream": streamModel,
  "extensions.tools.execute"(session, params, signal) {
    const registered = session.runner.getAllRegisteredTools().find(({ definition }) => definition.name === params.name);
    return executeTool(session, found(registered, `tool ${params.name}`), params, signal);
  },
  async "extensions.commands.run"({ pi, runner }, { name, args }) {
    found(runner.getCommand(name), `command ${name}`);
    let failure: string | undefined;
    const unsubscribe = runner.onError((error) => {
      if (error.extensionPath === `command:${name}`) failure = error.error;
    });
    await pi.prompt(`/${name} ${args ?? ""}`).finally(unsubscribe);
    return { ok: true, failure };
  },
  async "extensions.commands.complete"({ runner }, { name, prefix = "" }) {
    return {
      items: (await found(runner.getCommand(name), `command ${name}`).getArgumentCompletions?.(prefix)) ?? [],
      prefix,
    };
  },
  async "extensions.autocomplete.suggest"({ ui }, { lines, cursorLine, cursorCol }, signal) {
    return (await ui.completer.getSuggestions(lines, cursorLine, cursorCol, { signal })) ?? { items: [] };
  },
  async "extensions.shortcuts.run"({ runner }, { shortcut }) {
    await found(runner.getShortcuts({}).get(shortcut.toLowerCase()), `shortcut ${shortcut}`).handler(
      runner.createContext(),
    );
    return { ok: true };
  },
  "extensions.markdown.transform"({ runner }, { markdown, context }) {
    const transform = createMarkdownTransform(
      context.messageType,
      () => context.isStreaming,
      runner.getMarkdownTransformers(),
    );
    return { markdown: transform(markdown, context.availableWidth) };
  },
};

async function handle(method: string, params: Json): Promise<unknown> {
  if (method === "initialize") {
    if ((params.dialect ?? "pi") !== "pi") throw new WireError("UNSUPPORTED", `pi has no dialect ${params.dialect}`);
    // The profile and the budgets are ignored: pi is what it is.
    await closeAll();
    return { protocolVersion: 1, name: "pi", version: VERSION };
  }
  if (method === "session.open")
    return catalog(await new Session(params).open(params.state ?? {}, params.reason ?? "startup"));
  if (method === "session.close") return sessions.get(params.sessionId)?.close(params.reason ?? "quit");
  if (!Object.hasOwn(inSession, method)) throw new WireError("UNKNOWN_METHOD", `there is no method ${method}`);
  const session = found(sessions.get(params.sessionId), `session ${params.sessionId}`);
  const callId = method === "extensions.cancel" ? undefined : params.callId;
  return session.track(callId, (signal) => inSession[method](session, params, signal));
}

/** Serves the wire until the input ends. */
export async function serve(): Promise<void> {
  initTheme("dark");
  await listen(handle);
  await closeAll();
}
