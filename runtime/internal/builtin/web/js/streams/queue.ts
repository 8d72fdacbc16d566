import { rangeError, tag } from "../idl.ts";

export type Strategy = { highWaterMark?: number; size?: (chunk: never) => number };

/** A stream's chunks, and how much room is left for more. */
export class Queue<T> {
  readonly #items: [item: T, size: number][] = [];
  readonly #limit: number;
  readonly #measure: (chunk: never) => number;
  #head = 0;
  #total = 0;

  constructor(strategy: Strategy | undefined, defaultLimit: number) {
    this.#limit = Number(strategy?.highWaterMark ?? defaultLimit);
    if (!(this.#limit >= 0))
      throw rangeError("ERR_INVALID_ARG_VALUE", "The property 'strategy.highWaterMark' is invalid");
    this.#measure = strategy?.size ?? (() => 1);
  }

  get room(): number {
    return this.#limit - this.#total;
  }
  get empty(): boolean {
    return this.#head === this.#items.length;
  }

  push(item: T, chunk: unknown = item): void {
    const size = Number(this.#measure.call(undefined, chunk as never));
    if (!Number.isFinite(size) || size < 0) throw rangeError("ERR_INVALID_ARG_VALUE", "The argument 'size' is invalid");
    this.#items.push([item, size]);
    this.#total += size;
  }

  peek(): T {
    return this.#items[this.#head][0];
  }

  shift(): T {
    const [item, size] = this.#items[this.#head++];
    this.#total = Math.max(this.#total - size, 0);
    if (2 * this.#head >= this.#items.length) this.#head -= this.#items.splice(0, this.#head).length;
    return item;
  }

  clear(): T[] {
    const left = this.#items.splice(0).slice(this.#head);
    this.#head = this.#total = 0;
    return left.map(([item]) => item);
  }
}

export const ignore = (): void => {};

/** A promise that may be rejected with nobody listening. */
export function quietly<T = void>(): PromiseWithResolvers<T> {
  const deferred = Promise.withResolvers<T>();
  deferred.promise.catch(ignore);
  return deferred;
}

export const invalidState = (why: string): TypeError =>
  Object.assign(new TypeError(`Invalid state: ${why}`), { code: "ERR_INVALID_STATE" });

export class CountQueuingStrategy {
  readonly highWaterMark: number;

  constructor({ highWaterMark }: { highWaterMark: number }) {
    this.highWaterMark = highWaterMark;
  }

  size(): number {
    return 1;
  }
}

export class ByteLengthQueuingStrategy {
  readonly highWaterMark: number;

  constructor({ highWaterMark }: { highWaterMark: number }) {
    this.highWaterMark = highWaterMark;
  }

  size(chunk: ArrayBufferView): number {
    return chunk.byteLength;
  }
}

tag(CountQueuingStrategy, ByteLengthQueuingStrategy);
