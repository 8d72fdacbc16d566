import * as native from "native:core/crypto";
import { bytesOf, output } from "../internal/data.ts";
import { checkType, coded } from "../internal/errors.ts";
import type { Any, Callback } from "../internal/types.ts";
import { LazyStream } from "./streaming.ts";

/** The bytes of a secret, which may be a KeyObject. */
export function secretOf(key: Any, name = "key", encoding?: string): Uint8Array {
  if (key?.[Symbol.toStringTag] !== "KeyObject") return bytesOf(key, name, encoding);
  if (key.type === "secret") return key.export();
  throw coded("ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE", `Invalid key object type ${key.type}, expected secret.`, TypeError);
}

const states = new WeakMap<object, native.Hasher>();

function stateOf(hash: object): native.Hasher {
  const state = states.get(hash);
  if (!state) throw coded("ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
  return state;
}

class Digest extends LazyStream {
  constructor(state: native.Hasher) {
    super();
    states.set(this, state);
  }

  update(data: unknown, encoding?: string): this {
    stateOf(this).update(bytesOf(data, "data", encoding));
    return this;
  }

  digest(encoding?: string): Any {
    const sum = stateOf(this).sum();
    states.delete(this);
    return output(sum, encoding);
  }

  _flush(callback: Callback): void {
    callback(null, output(stateOf(this).sum())); // digest() may still be called
  }
}

export class Hash extends Digest {
  constructor(algorithm: string | Hash) {
    if (!(algorithm instanceof Hash)) checkType(algorithm, "algorithm", "string");
    super(algorithm instanceof Hash ? stateOf(algorithm).copy() : native.newHash(algorithm));
  }

  copy(): Hash {
    return new Hash(this);
  }
}

export class Hmac extends Digest {
  constructor(algorithm: string, key: unknown, options?: { encoding?: string }) {
    checkType(algorithm, "hmac", "string");
    super(native.newHmac(algorithm, secretOf(key, "key", options?.encoding)));
  }
}

export const createHash = (algorithm: string) => new Hash(algorithm);
export const createHmac = (algorithm: string, key: unknown, options?: object) => new Hmac(algorithm, key, options);
export const getHashes = () => [...native.hashNames()];

export const hash = (algorithm: string, data: unknown, options?: string | { outputEncoding?: string }) =>
  new Hash(algorithm).update(data).digest((typeof options === "string" ? options : options?.outputEncoding) ?? "hex");
