// biome-ignore-all lint/suspicious/noShadowRestrictedNames: this file defines them
import { weaken } from "native:language";
import { immediate } from "native:loop";

function requireWeak(target: unknown): void {
  if (Object(target) !== target && typeof target !== "symbol")
    throw new TypeError("Invalid target: it must be an object");
}

export class WeakRef<T extends WeakKey> {
  readonly #read: () => T | undefined;

  constructor(target: T) {
    requireWeak(target);
    this.#read = typeof target === "symbol" ? () => target : weaken(target as T & object);
    immediate(() => target); // a target outlives the task that made its reference
  }

  deref(): T | undefined {
    return this.#read();
  }

  get [Symbol.toStringTag](): string {
    return "WeakRef";
  }
}

/** It never calls back, as the language allows: a pending Go cleanup would keep the whole VM alive. */
export class FinalizationRegistry {
  readonly #tokens = new WeakSet<WeakKey>();

  constructor(cleanup: unknown) {
    if (typeof cleanup !== "function") throw new TypeError("FinalizationRegistry: cleanup must be callable");
  }

  register(target: WeakKey, _held: unknown, token?: WeakKey): void {
    requireWeak(target);
    if (token !== undefined) this.#tokens.add(token);
  }

  unregister(token: WeakKey): boolean {
    return this.#tokens.delete(token);
  }

  get [Symbol.toStringTag](): string {
    return "FinalizationRegistry";
  }
}
