// ctx.ui, which pi leaves to each of its modes. This one shows things on the host.
import { randomUUID } from "node:crypto";
import {
  createExtensionRuntime,
  ExtensionRunner,
  type ExtensionUIContext,
  type ExtensionUIDialogOptions,
} from "@earendil-works/pi-coding-agent";
import type { AutocompleteProvider } from "@earendil-works/pi-tui";
import { labelOf } from "./catalog.ts";
import type { Json } from "./rpc.ts";
import type { Session } from "./session.ts";

/** What pi's own ctx.ui does with no terminal. It serves for all that the wire cannot show. */
const withoutTerminal = new ExtensionRunner(
  [],
  createExtensionRuntime(),
  "",
  undefined as Json,
  undefined as Json,
).getUIContext();

export class HostUI {
  completer: AutocompleteProvider = {
    getSuggestions: async () => null,
    applyCompletion: (lines, cursorLine, cursorCol) => ({ lines, cursorLine, cursorCol }),
  };
  readonly #session: Session;
  readonly #dialogs = new Map<string, () => void>();

  constructor(session: Session) {
    this.#session = session;
  }

  context(): ExtensionUIContext {
    const { state } = this.#session;
    const show = (request: Json) =>
      this.#session.tell(`ui.${request.kind}`, "extensions.ui.request", { ...this.#caller(), request });
    const setEditorText = (text: string) => {
      state.editorText = text;
      show({ kind: "setEditorText", text });
    };
    return {
      ...withoutTerminal,
      notify: (message, level = "info") => show({ kind: "notify", message, level }),
      setStatus: (key, text) => show({ kind: "setStatus", key, text }),
      setWorkingMessage: (text) => show({ kind: "setWorkingMessage", text }),
      confirm: async (title, message, options) =>
        (await this.#dialog({ kind: "confirm", title, message }, options)) ?? false,
      select: (title, choices, options) => this.#dialog({ kind: "select", title, options: choices }, options),
      input: (title, placeholder, options) => this.#dialog({ kind: "input", title, placeholder }, options),
      editor: (title, prefill) => this.#dialog({ kind: "editor", title, prefill }),
      getEditorText: () => state.editorText ?? "",
      setEditorText,
      pasteToEditor: setEditorText,
      setTitle: (title) => show({ kind: "setTitle", title }),
      setWidget: (key: string, lines: unknown, options?: { placement?: string }) => {
        if (typeof lines !== "function") show({ kind: "setWidget", key, lines, placement: options?.placement });
      },
      addAutocompleteProvider: (wrap) => {
        this.completer = wrap(this.completer);
      },
    };
  }

  /** Closes one dialog, or all of them. */
  dismiss(requestId?: string): void {
    for (const [id, withdraw] of this.#dialogs) if (!requestId || id === requestId) withdraw();
  }

  /** pi has one ctx.ui for all extensions, so only the stack tells who calls. */
  #caller(): { extensionId: string; extensionLabel: string } {
    const [stack, paths] = [new Error().stack, this.#session.runner.getExtensionPaths()];
    const extensionId = paths.find((path) => stack?.includes(path)) ?? paths[0];
    return { extensionId, extensionLabel: labelOf(extensionId) };
  }

  /** As in pi's RPC mode, a signal or a timeout dismisses the dialog. */
  async #dialog(request: object, { signal, timeout }: ExtensionUIDialogOptions = {}): Promise<Json> {
    if (signal?.aborted) return undefined;
    const [requestId, caller, answer] = [randomUUID(), this.#caller(), Promise.withResolvers<Json>()];
    const withdraw = () => {
      if (!this.#dialogs.delete(requestId)) return;
      this.#session.tell("ui.cancel", "extensions.ui.request", {
        ...caller,
        requestId,
        request: { kind: "cancel", requestId },
      });
      answer.resolve({});
    };
    this.#dialogs.set(requestId, withdraw);
    signal?.addEventListener("abort", withdraw);
    if (timeout) setTimeout(withdraw, timeout).unref();
    this.#session.ask("extensions.ui.request", { ...caller, requestId, request }).then(answer.resolve, answer.reject);
    return (await answer.promise.finally(() => this.#dialogs.delete(requestId))).value;
  }
}
