// biome-ignore-all lint/suspicious/noShadowRestrictedNames: this file defines them
// There is one thread, so each operation is atomic as it stands. What code wants of these is mostly
// Atomics.wait, to sleep.
import { sleep } from "native:language";

export class SharedArrayBuffer extends ArrayBuffer {
  readonly #size = new Uint8Array(this).length;

  // Libraries tell a shared buffer by whether this getter throws.
  override get byteLength(): number {
    return this.#size;
  }

  get growable(): boolean {
    return this.#size < 0; // never, but like byteLength it throws on any other buffer
  }
}

// No buffer can be resized. Code that takes this getter, as webidl-conversions does, takes those above first.
Object.defineProperty(ArrayBuffer.prototype, "resizable", { get: () => false, configurable: true });
Object.defineProperty(SharedArrayBuffer.prototype, Symbol.toStringTag, {
  value: "SharedArrayBuffer",
  configurable: true,
});

function load(cells: Int32Array, index: number): number {
  if (!ArrayBuffer.isView(cells)) throw new TypeError("Atomics need an integer typed array");
  if (cells[index] === undefined) throw new RangeError("Invalid atomic access index");
  return cells[index];
}

const updating =
  (next: (old: number, value: number, other: number) => number) =>
  (cells: Int32Array, index: number, value: number, other: number): number => {
    const old = load(cells, index);
    cells[index] = next(old, value, other);
    return old;
  };

export const Atomics = {
  load,
  add: updating((old, value) => old + value),
  sub: updating((old, value) => old - value),
  and: updating((old, value) => old & value),
  or: updating((old, value) => old | value),
  xor: updating((old, value) => old ^ value),
  exchange: updating((_, value) => value),
  compareExchange: updating((old, expected, value) => (old === expected ? value : old)),
  store(cells: Int32Array, index: number, value: number): number {
    load(cells, index);
    cells[index] = value;
    return value;
  },
  /** Nobody can be waiting while this runs. */
  notify: (): number => 0,
  wait(cells: Int32Array, index: number, expected: number, timeout = Number.POSITIVE_INFINITY): string {
    if (load(cells, index) !== expected) return "not-equal";
    if (!(timeout < Number.POSITIVE_INFINITY))
      throw new TypeError("Atomics.wait needs a timeout: there is no other thread to end it");
    sleep(timeout);
    return "timed-out";
  },
  [Symbol.toStringTag]: "Atomics",
};
