// What asymmetric keys are used for.
import * as native from "native:core/crypto";
import { bytesOf, output } from "../internal/data.ts";
import { checkType, invalidValue } from "../internal/errors.ts";
import type { Any, Callback } from "../internal/types.ts";
import { constants } from "./constants.ts";
import { handleOf } from "./keys.ts";
import { deliver } from "./random.ts";
import { LazyStream } from "./streaming.ts";

function schemeOf(algorithm: string | null | undefined, key: Any): native.Scheme {
  const {
    padding = constants.RSA_PKCS1_PADDING,
    saltLength = constants.RSA_PSS_SALTLEN_AUTO,
    dsaEncoding = "der",
  } = key;
  const PSS = padding === constants.RSA_PKCS1_PSS_PADDING;
  if (!PSS && padding !== constants.RSA_PKCS1_PADDING) throw invalidValue("options.padding", padding);
  if (saltLength === 0) throw invalidValue("options.saltLength", saltLength, "is not supported");
  if (dsaEncoding !== "der" && dsaEncoding !== "ieee-p1363") throw invalidValue("options.dsaEncoding", dsaEncoding);
  return { Digest: algorithm ?? "", PSS, SaltLength: saltLength, P1363: dsaEncoding !== "der" };
}

export const sign = (algorithm: string | null, data: unknown, key: unknown, callback?: Callback) =>
  deliver(output(native.sign(handleOf(key, true), schemeOf(algorithm, key), bytesOf(data, "data"))), callback);

export const verify = (
  algorithm: string | null,
  data: unknown,
  key: unknown,
  signature: unknown,
  callback?: Callback,
) =>
  deliver(
    native.verify(
      handleOf(key, false),
      schemeOf(algorithm, key),
      bytesOf(data, "data"),
      bytesOf(signature, "signature"),
    ),
    callback,
  );

class Message extends LazyStream {
  protected readonly algorithm: string;
  protected readonly parts: Uint8Array[] = [];

  constructor(algorithm: string) {
    super();
    checkType(algorithm, "algorithm", "string");
    native.newHash(algorithm); // so that an unknown name fails here
    this.algorithm = algorithm;
  }

  update(data: unknown, encoding?: string): this {
    this.parts.push(bytesOf(data, "data", encoding).slice());
    return this;
  }
}

export class Sign extends Message {
  sign(key: unknown, encoding?: string): Buffer | string {
    return output(sign(this.algorithm, Buffer.concat(this.parts), key).buffer, encoding);
  }
}

export class Verify extends Message {
  verify(key: unknown, signature: unknown, encoding?: string): boolean | undefined {
    return verify(this.algorithm, Buffer.concat(this.parts), key, bytesOf(signature, "signature", encoding));
  }
}

export const createSign = (algorithm: string) => new Sign(algorithm);
export const createVerify = (algorithm: string) => new Verify(algorithm);

function oaep(handle: native.Key, options: Any, data: unknown): Buffer {
  const { padding = constants.RSA_PKCS1_OAEP_PADDING, oaepHash = "sha1", oaepLabel = "", encoding } = options;
  if (padding !== constants.RSA_PKCS1_OAEP_PADDING)
    throw invalidValue("key.padding", padding, "is not supported; only OAEP is");
  return output(
    native.rsaCrypt(
      handle,
      { Digest: oaepHash },
      bytesOf(data, "buffer", encoding),
      bytesOf(oaepLabel, "key.oaepLabel", encoding),
    ),
  );
}

export const publicEncrypt = (key: unknown, data: unknown) => oaep(native.publicKey(handleOf(key, false)), key, data);
export const privateDecrypt = (key: unknown, data: unknown) => oaep(handleOf(key, true), key, data);

export const diffieHellman = (keys: { privateKey: unknown; publicKey: unknown }, callback?: Callback) =>
  deliver(output(native.agree(handleOf(keys.privateKey, true), handleOf(keys.publicKey, false))), callback);
