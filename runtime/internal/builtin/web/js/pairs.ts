import { wrongType } from "./idl.ts";

/** The ordered multimap under URLSearchParams, Headers and FormData. */
export class Pairs<V> {
  constructor(public list: [name: string, value: V][] = []) {}

  get(name: string): V | null {
    return this.list.find((pair) => pair[0] === name)?.[1] ?? null;
  }

  getAll(name: string): V[] {
    return this.list.filter((pair) => pair[0] === name).map((pair) => pair[1]);
  }

  /** Replaces the first pair of that name and drops the others. */
  set(name: string, value: V): void {
    const first = this.list.findIndex((pair) => pair[0] === name);
    this.delete(name);
    this.list.splice(first < 0 ? this.list.length : first, 0, [name, value]);
  }

  delete(name: string, value?: V): void {
    this.list = this.list.filter((pair) => pair[0] !== name || (value !== undefined && pair[1] !== value));
  }

  /** Adds entries, keys, values and forEach, all of which see changes made on the way. */
  static makeIterable<T extends object, V>(prototype: T, listOf: (self: T) => [string, V][]): void {
    function* walk<R>(self: T, pick: (name: string, value: V) => R): Generator<R> {
      for (let i = 0; i < listOf(self).length; i++) yield pick(...listOf(self)[i]);
    }
    const methods: ThisType<T> & Record<string, unknown> = {
      entries() {
        return walk(this, (name, value) => [name, value]);
      },
      keys() {
        return walk(this, (name) => name);
      },
      values() {
        return walk(this, (_, value) => value);
      },
      forEach(callback: (value: V, name: string, self: T) => void, receiver?: unknown) {
        if (typeof callback !== "function") throw wrongType("callback", "of type function");
        Array.from(walk(this, (name, value) => callback.call(receiver, value, name, this)));
      },
    };
    for (const [key, value] of [...Object.entries(methods), [Symbol.iterator, methods.entries] as const]) {
      Object.defineProperty(prototype, key, { value, writable: true, configurable: true });
    }
  }
}
