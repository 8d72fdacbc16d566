import type { Callback } from "../internal/types.ts";

/**
 * Hashes, ciphers and signers are streams too, but are rarely used as such. This base class turns into
 * a Transform when a member that it lacks is first asked for, so that hashing a string loads no stream code.
 */
export abstract class LazyStream {
  abstract update(data: unknown): unknown;

  _transform(chunk: Uint8Array, _encoding: string, callback: Callback): void {
    const result = this.update(chunk);
    callback(null, result === this ? undefined : result);
  }
}

const transform = () => require("../stream/duplex.ts").Transform;
const streams = new WeakSet<object>();

function streamMember(plain: object, name: PropertyKey, self: object): unknown {
  if (name in plain || name === "then") return Reflect.get(plain, name, self);
  const isPrototype = Object.hasOwn(self, "constructor");
  if (!isPrototype && !streams.has(self)) {
    streams.add(self);
    transform().call(self);
  }
  return Reflect.get(transform().prototype, name, self);
}

Object.setPrototypeOf(
  LazyStream.prototype,
  new Proxy({}, { get: streamMember, getPrototypeOf: () => transform().prototype }),
);
