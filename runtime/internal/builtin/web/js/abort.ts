import { after } from "native:loop";
import { internal, rangeError, requireInternal, showAs, tag, wrongType } from "./idl.ts";
import { defineHandlers, EventTarget, hasListeners, progress } from "./target.ts";

let abort: (signal: AbortSignal, reason: unknown) => void;

export class AbortSignal extends EventTarget {
  #aborted = false;
  #reason: unknown;
  // The links that AbortSignal.any makes, in both directions so that an abort can undo them.
  #dependents: Set<AbortSignal> | undefined;
  #sources: AbortSignal[] | undefined;

  constructor(key?: symbol) {
    requireInternal(key);
    super();
  }

  static {
    abort = (signal, reason) => {
      if (signal.#aborted) return;
      const cause = reason === undefined ? new DOMException("This operation was aborted", "AbortError") : reason;
      const affected = new Set([signal]);
      for (const each of affected) {
        each.#aborted = true;
        each.#reason = cause;
        for (const source of each.#sources ?? []) source.#dependents?.delete(each);
        for (const dependent of each.#dependents ?? []) affected.add(dependent);
      }
      for (const each of affected) {
        if (!hasListeners(each, "abort")) continue;
        const event = new (require("./event.ts") as typeof import("./event.ts")).Event("abort");
        event[progress].trusted = true;
        each.dispatchEvent(event);
      }
    };
  }

  get aborted(): boolean {
    return this.#aborted;
  }
  get reason(): unknown {
    return this.#reason;
  }

  throwIfAborted(): void {
    if (this.#aborted) throw this.#reason;
  }

  static abort(reason?: unknown): AbortSignal {
    const signal = new AbortSignal(internal);
    abort(signal, reason);
    return signal;
  }

  static timeout(delay: number): AbortSignal {
    if (typeof delay !== "number") throw wrongType("delay", "of type number");
    if (delay >>> 0 !== delay)
      throw rangeError("ERR_OUT_OF_RANGE", `The value of "delay" is out of range. Received ${delay}`);
    const signal = new AbortSignal(internal);
    after(Math.max(delay, 1), () =>
      abort(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError")),
    );
    return signal;
  }

  static any(signals: Iterable<AbortSignal>): AbortSignal {
    const sources = [...signals];
    if (!sources.every((source) => source instanceof AbortSignal)) throw wrongType("signals", "a list of AbortSignals");
    const aborted = sources.find((source) => source.#aborted);
    if (aborted) return AbortSignal.abort(aborted.#reason);
    const signal = new AbortSignal(internal);
    signal.#sources = sources;
    for (const source of sources) {
      source.#dependents ??= new Set();
      source.#dependents.add(signal);
    }
    return signal;
  }
}

export class AbortController {
  readonly #signal = new AbortSignal(internal);

  get signal(): AbortSignal {
    return this.#signal;
  }

  abort(reason?: unknown): void {
    abort(this.#signal, reason);
  }
}

defineHandlers(AbortSignal.prototype, "abort");
tag(AbortSignal, AbortController);
showAs(AbortSignal, ["aborted"]);
showAs(AbortController, ["signal"]);
