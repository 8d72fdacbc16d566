export class SuppressedError extends Error {
  constructor(error: unknown, suppressed: unknown, message?: string) {
    super(message);
    for (const [key, value] of Object.entries({ error, suppressed }))
      Object.defineProperty(this, key, { value, writable: true, configurable: true });
  }
}
Object.defineProperty(SuppressedError.prototype, "name", {
  value: "SuppressedError",
  writable: true,
  configurable: true,
});

type Action = () => unknown;

function callable<T>(action: T): T {
  if (typeof action !== "function") throw new TypeError(`${String(action)} is not a function`);
  return action;
}

const drain = Symbol("drain");

function throwAll(errors: unknown[]): void {
  if (errors.length > 0)
    throw errors.reduce(
      (earlier, later) => new SuppressedError(later, earlier, "An error was suppressed during disposal"),
    );
}

class Stack {
  #actions: Action[] | undefined = [];

  get disposed(): boolean {
    return !this.#actions;
  }

  #open(): Action[] {
    if (!this.#actions) throw new ReferenceError("The stack is already disposed");
    return this.#actions;
  }

  defer(action: Action): void {
    this.#open().push(callable(action));
  }

  adopt<T>(value: T, dispose: (value: T) => unknown): T {
    this.defer(callable(dispose).bind(undefined, value));
    return value;
  }

  use<T extends Partial<Disposable & AsyncDisposable> | null | undefined>(value: T): T {
    if (value == null) return value;
    const dispose = (Symbol.asyncDispose in this && value[Symbol.asyncDispose]) || value[Symbol.dispose];
    this.defer(callable(dispose as Action).bind(value));
    return value;
  }

  move(): this {
    const moved = new (this.constructor as new () => this)();
    moved.#actions = this.#open();
    this.#actions = undefined;
    return moved;
  }

  [drain](): Action[] {
    const actions = this.#actions?.reverse() ?? [];
    this.#actions = undefined;
    return actions;
  }
}

export class DisposableStack extends Stack {
  dispose(): void {
    const errors: unknown[] = [];
    for (const action of this[drain]()) {
      try {
        action();
      } catch (error) {
        errors.push(error);
      }
    }
    throwAll(errors);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

export class AsyncDisposableStack extends Stack {
  async disposeAsync(): Promise<void> {
    const errors: unknown[] = [];
    for (const action of this[drain]()) await Promise.try(action).catch((error) => errors.push(error));
    throwAll(errors);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.disposeAsync();
  }
}
