// Keys from passwords and other secrets.
import * as native from "native:core/crypto";
import { nextTick } from "native:loop";
import { bytesOf, output } from "../internal/data.ts";
import { checkInteger, checkType, coded } from "../internal/errors.ts";
import type { Any, AnyFunction } from "../internal/types.ts";
import { secretOf } from "./hash.ts";

const maxInt32 = 2 ** 31 - 1;

/** Makes the function that takes a callback last and the one that blocks. Both throw for bad arguments. */
export function bothWays<T>(
  start: (...args: Any[]) => native.Job<T>,
  results: (made: T, ...args: Any[]) => unknown[],
): AnyFunction[] {
  const withCallback = (...args: Any[]) => {
    const callback = args.pop();
    checkType(callback, "callback", "function");
    const done = start(...args).later();
    done
      .then((made) => [null, ...results(made, ...args)])
      .catch((error) => [error])
      .then((outcome) => nextTick(() => callback(...outcome)));
  };
  return [withCallback, (...args) => results(start(...args).now(), ...args)[0]];
}

const asBuffer = (made: ArrayBuffer) => [output(made)];

export const [pbkdf2, pbkdf2Sync] = bothWays((password, salt, iterations, length, digest) => {
  checkType(digest, "digest", "string");
  checkInteger(iterations, "iterations", 1, maxInt32);
  checkInteger(length, "keylen", 0, maxInt32);
  return native.pbkdf2(digest, bytesOf(password, "password"), bytesOf(salt, "salt"), iterations, length);
}, asBuffer);

export const [hkdf, hkdfSync] = bothWays(
  (digest, secret, salt, info, length) => {
    checkType(digest, "digest", "string");
    checkInteger(length, "length", 0, maxInt32);
    return native.hkdf(digest, secretOf(secret, "ikm"), bytesOf(salt, "salt"), bytesOf(info, "info"), length);
  },
  (made) => [made],
);

export const [scrypt, scryptSync] = bothWays((password, salt, length, options = {}) => {
  const N = options.N || options.cost || 16384;
  const r = options.r || options.blockSize || 8;
  const p = options.p || options.parallelization || 1;
  for (const [name, value] of Object.entries({ N, r, p, keylen: length })) checkInteger(value, name, 0, maxInt32);
  const memory = Math.min(options.maxmem || 32 * 2 ** 20, maxInt32);
  if (N < 2 || (N & (N - 1)) !== 0 || 128 * r * (N + 2 + p) > memory) {
    throw coded(
      "ERR_CRYPTO_INVALID_SCRYPT_PARAMS",
      "Invalid scrypt params: N must be a power of two, and 128 * N * r below maxmem",
      RangeError,
    );
  }
  return native.scrypt(bytesOf(password, "password"), bytesOf(salt, "salt"), N, r, p, length);
}, asBuffer);
