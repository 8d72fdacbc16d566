// One session of the wire: pi's AgentSession, with the host in the place of its agent loop, terminal and files.
import { join } from "node:path";
import { Agent } from "@earendil-works/pi-agent-core";
import {
  AgentSession,
  discoverAndLoadExtensions,
  type ExtensionError,
  type ExtensionRunner,
  type LoadExtensionsResult,
  type ResourceLoader,
  SessionManager,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { type Diagnostic, publish } from "./catalog.ts";
import { commandActions, delegateToHost, replaceEntries } from "./host.ts";
import { createModels, offerModels } from "./models.ts";
import { ask, type Json } from "./rpc.ts";
import { hostTools } from "./tools.ts";
import { HostUI } from "./ui.ts";

/** The open sessions, by id. */
export const sessions = new Map<string, Session>();

export class Session {
  readonly id: string;
  readonly cwd: string;
  readonly ui = new HostUI(this);
  /** What the host has pushed. */
  readonly state: Json = { idle: true, hasUI: true };
  readonly diagnostics = new Map<string, Diagnostic>();
  /** What was last published, by method. */
  readonly published = new Map<string, string>();
  /** The requests that are running, by their callId if they have one. */
  readonly calls = new Map<unknown, AbortController>();
  /** The host's turn, while one runs. */
  turn?: { stop: AbortController; end: PromiseWithResolvers<void> };
  pi!: AgentSession;
  loaded!: LoadExtensionsResult;
  #paths: string[];
  #reloadIsDue = false;
  #closing?: Promise<void>;

  constructor({ sessionId, cwd, paths }: Json) {
    this.id = sessionId;
    this.cwd = cwd;
    this.#paths = paths;
  }

  get runner(): ExtensionRunner {
    return this.pi.extensionRunner;
  }

  async open(state: Json, reason: Json): Promise<this> {
    await this.#load();
    const modelRuntime = await createModels();
    this.pi = new AgentSession({
      agent: new Agent({ streamFn: (model, context, options) => modelRuntime.streamSimple(model, context, options) }),
      cwd: this.cwd,
      sessionManager: SessionManager.inMemory(this.cwd, { id: this.id }),
      settingsManager: SettingsManager.inMemory(state.settings),
      modelRuntime,
      resourceLoader: this.#resources(),
      baseToolsOverride: hostTools(state.tools ?? []),
      sessionStartEvent: { type: "session_start", reason },
    });
    sessions.set(this.id, this);
    delegateToHost(this);
    await this.update(state);
    await this.pi.bindExtensions({
      ...this.#mode(),
      commandContextActions: commandActions(this),
      abortHandler: () => this.tell("abort", "session.stop"),
      shutdownHandler: () => this.tell("shutdown", "session.requestShutdown"),
      onError: (error) => this.report(error),
    });
    publish(this);
    return this;
  }

  async #load(): Promise<void> {
    this.loaded = await discoverAndLoadExtensions(this.#paths, this.cwd, join(this.cwd, "no agent folder"));
    this.diagnostics.clear();
    for (const { path, error } of this.loaded.errors)
      this.#count({ extensionId: path, kind: "load_error", message: error });
  }

  /** Gives pi the extensions and the host's prompt templates, and none of the user's files. */
  #resources(): ResourceLoader {
    return {
      getExtensions: () => this.loaded,
      reload: () => this.#load(),
      getPrompts: () => ({
        prompts: (this.state.commands ?? []).filter((command: Json) => command.source === "prompt"),
        diagnostics: [],
      }),
      getSkills: () => ({ skills: [], diagnostics: [] }),
      getThemes: () => ({ themes: [], diagnostics: [] }),
      getAgentsFiles: () => ({ agentsFiles: [] }),
      getSystemPrompt: () => undefined,
      getSystemPromptSource: () => undefined,
      getAppendSystemPrompt: () => [],
      getAppendSystemPromptSources: () => [],
      extendResources: () => {},
    };
  }

  #mode(): Pick<Parameters<AgentSession["bindExtensions"]>[0], "uiContext" | "mode"> {
    const { hasUI, uiMode } = this.state;
    return { uiContext: hasUI ? this.ui.context() : undefined, mode: uiMode ?? (hasUI ? "rpc" : "print") };
  }

  async update(change: Json): Promise<void> {
    Object.assign(this.state, change);
    const { uiContext, mode } = this.#mode();
    this.runner.setUIContext(uiContext, mode);
    for (const [name, value] of Object.entries<Json>(change.flags ?? {})) this.runner.setFlagValue(name, value);
    if (change.activeTools) this.pi.setActiveToolsByName(change.activeTools);
    if (change.projectTrusted !== undefined) this.pi.settingsManager.setProjectTrusted(change.projectTrusted);
    replaceEntries(this, change);
    offerModels(this, change);
    if (!this.state.idle) {
      this.turn ??= { stop: new AbortController(), end: Promise.withResolvers() };
      return;
    }
    this.turn?.end.resolve();
    this.turn = undefined;
    if (this.#reloadIsDue) await this.reload();
  }

  /** Runs a request with a signal that extensions.cancel and session.abort can abort. */
  async track(callId: string | undefined, run: (signal: AbortSignal) => unknown): Promise<unknown> {
    const [key, controller] = [callId ?? Symbol(), new AbortController()];
    this.calls.set(key, controller);
    try {
      return await run(controller.signal);
    } finally {
      this.calls.delete(key);
      publish(this);
    }
  }

  abort(): void {
    for (const controller of [this.turn?.stop, ...this.calls.values()]) controller?.abort();
    this.ui.dismiss();
  }

  async reload(paths: string[] = this.#paths): Promise<void> {
    this.#paths = paths;
    this.#reloadIsDue = !this.state.idle;
    if (this.state.idle) await this.pi.reload();
  }

  close(reason: Json): Promise<void> {
    this.#closing ??= (async () => {
      this.abort();
      await this.runner.emit({ type: "session_shutdown", reason });
      this.tell("close", "extensions.commands.publish", { commands: [] });
      this.dispose();
    })();
    return this.#closing;
  }

  dispose(): void {
    if (sessions.get(this.id) === this) sessions.delete(this.id);
    this.pi.dispose();
  }

  /** Sends a request to the host in the session's name. A session that is gone has no host. */
  ask(method: string, params: object = {}): Promise<Json> {
    return sessions.get(this.id) === this ? ask(method, { sessionId: this.id, ...params }) : new Promise(() => {});
  }

  /** Is ask for a member that returns nothing. */
  tell(member: string, method: string, params?: object): void {
    this.ask(method, params).catch((error) =>
      this.report({ extensionPath: "<runtime>", event: member, error: error.message }),
    );
  }

  /** Writes one of pi's error reports as a diagnostic. */
  report({ extensionPath, event, error, stack }: ExtensionError): void {
    const command = event === "command" ? this.runner.getCommand(extensionPath.replace("command:", "")) : undefined;
    const [extensionId, member] = command ? [command.sourceInfo.path, extensionPath] : [extensionPath, event];
    this.#count({ extensionId, kind: "handler_error", member, message: error, stack });
    publish(this);
  }

  #count(diagnostic: Omit<Diagnostic, "count">): void {
    const key = JSON.stringify([diagnostic.extensionId, diagnostic.kind, diagnostic.member]);
    this.diagnostics.set(key, { ...diagnostic, count: (this.diagnostics.get(key)?.count ?? 0) + 1 });
  }
}
