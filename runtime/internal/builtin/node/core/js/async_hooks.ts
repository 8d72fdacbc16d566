import { getStore, setStore } from "native:loop";
import { checkType } from "./internal/errors.ts";
import type { Any, AnyFunction } from "./internal/types.ts";

/** The value of every storage at one point of a program. It is never changed, so keeping it is taking a snapshot. */
type Context = ReadonlyMap<object, unknown> | null;

const current = () => getStore() as Context;

function within<T>(context: Context, run: () => T): T {
  const outer = current();
  setStore(context);
  try {
    return run();
  } finally {
    setStore(outer);
  }
}

export class AsyncLocalStorage<T> {
  #key = {};
  #name: string;
  #defaultValue: T | undefined;

  constructor(options: { name?: string; defaultValue?: T } = {}) {
    checkType(options, "options", "object");
    this.#name = String(options.name ?? "");
    this.#defaultValue = options.defaultValue;
  }

  static bind(callback: AnyFunction): AnyFunction {
    return AsyncResource.bind(callback);
  }

  static snapshot(): AnyFunction {
    return AsyncResource.bind((callback, ...args) => callback(...args));
  }

  get name(): string {
    return this.#name;
  }

  getStore(): T | undefined {
    const context = current();
    return context?.has(this.#key) ? (context.get(this.#key) as T) : this.#defaultValue;
  }

  run(store: T | undefined, callback: AnyFunction, ...args: unknown[]): unknown {
    return within(new Map(current()).set(this.#key, store), () => callback(...args));
  }

  exit(callback: AnyFunction, ...args: unknown[]): unknown {
    return this.run(undefined, callback, ...args);
  }

  enterWith(store: T): void {
    setStore(new Map(current()).set(this.#key, store));
  }

  disable(): void {
    this.#key = {};
  }
}

let lastId = 1;
let running: AsyncResource | undefined;
const topLevel = {};

export class AsyncResource {
  #context = current();
  #id = ++lastId;
  #trigger: number;

  constructor(type: string, options?: { triggerAsyncId?: number }) {
    checkType(type, "type", "string");
    this.#trigger = options?.triggerAsyncId ?? executionAsyncId();
  }

  static bind(callback: AnyFunction, type?: string, self?: unknown): AnyFunction {
    return new AsyncResource(type || "bound").bind(callback, self);
  }

  bind(callback: AnyFunction, self?: unknown): AnyFunction {
    checkType(callback, "fn", "function");
    const resource = this;
    function bound(this: unknown, ...args: unknown[]) {
      return resource.runInAsyncScope(callback, self === undefined ? this : self, ...args);
    }
    return Object.defineProperty(bound, "length", { value: callback.length });
  }

  runInAsyncScope(callback: AnyFunction, self?: unknown, ...args: unknown[]): Any {
    const outer = running;
    running = this;
    try {
      return within(this.#context, () => callback.apply(self, args));
    } finally {
      running = outer;
    }
  }

  /** Only hooks would hear of it, and there are none. */
  emitDestroy(): this {
    return this;
  }

  asyncId(): number {
    return this.#id;
  }

  triggerAsyncId(): number {
    return this.#trigger;
  }
}

export const executionAsyncId = (): number => running?.asyncId() ?? 0;
export const triggerAsyncId = (): number => running?.triggerAsyncId() ?? 0;
export const executionAsyncResource = (): object => running ?? topLevel;
