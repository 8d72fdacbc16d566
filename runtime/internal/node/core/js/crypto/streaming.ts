import type { Any, Callback } from "../internal/types.ts";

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

const streams = new WeakSet<object>();

function becomeStream(self: Any): object {
  const { Transform } = require("../stream/duplex.ts");
  if (self instanceof LazyStream && !Object.hasOwn(self, "constructor") && !streams.has(self)) {
    streams.add(self);
    Transform.call(self);
  }
  return Transform.prototype;
}

Object.setPrototypeOf(
  LazyStream.prototype,
  new Proxy(
    {},
    {
      get: (plain, name, self) => Reflect.get(name in plain || name === "then" ? plain : becomeStream(self), name, self),
    },
  ),
);
