// Makes keys, and moves them in and out.
import { fillRandom } from "native:web/host";
import { fromJWK, generate, publicOf, toJWK } from "native:web/subtle";
import { concat, viewOf } from "../idl.ts";
import { type Algorithm, type CryptoKey, failingAs, fits, hashName, makeKey, materialOf, named } from "./key.ts";

type JWK = Record<string, string>;

const encode = (bytes: Uint8Array): string => Buffer.from(bytes).toString("base64url");
const decode = (text = ""): Uint8Array => new Uint8Array(Buffer.from(text, "base64url"));
const isSecret = ({ name }: Algorithm): boolean => /^(AES|HMAC|PBKDF2|HKDF)/.test(name);
/** RSA, or the name of a curve. */
const kindOf = ({ name, namedCurve }: Algorithm): string =>
  name.startsWith("RSA") ? "RSA" : name.startsWith("EC") ? namedCurve : name;
const unsupported = (format: string, { name }: Algorithm) =>
  new DOMException(`This ${name} key has no ${format} format`, "NotSupportedError");

export const secretBits = ({ name, length, hash }: Algorithm): number =>
  length ?? (name === "HMAC" && /384|512/.test(hashName(hash)) ? 1024 : name === "HMAC" ? 512 : 0);

function secretKey(material: Uint8Array, { name, hash }: Algorithm, extractable: boolean, usages: string[]): CryptoKey {
  const length = material.length * 8;
  if (name.startsWith("AES") ? ![128, 192, 256].includes(length) : name === "HMAC" && length === 0)
    throw new DOMException("Invalid key length", "DataError");
  const details = name === "HMAC" ? { hash: { name: hashName(hash) }, length } : name.startsWith("AES") && { length };
  return makeKey(material, "secret", { name, ...details }, extractable, usages);
}

function pairKey(
  der: Uint8Array,
  isPrivate: boolean,
  algorithm: Algorithm,
  extractable: boolean,
  usages: string[],
): CryptoKey {
  const { name, hash, namedCurve } = algorithm;
  const { kty, crv = kty, n, e } = failingAs("DataError", () => toJWK(der, isPrivate));
  if (crv !== kindOf(algorithm))
    throw new DOMException(`The key is of kind ${crv}, not ${kindOf(algorithm)}`, "DataError");
  const rsa = n && { modulusLength: decode(n).length * 8, publicExponent: decode(e), hash: { name: hashName(hash) } };
  return makeKey(
    der,
    isPrivate ? "private" : "public",
    { name, ...rsa, ...(kty === "EC" && { namedCurve }) },
    extractable,
    usages,
  );
}

export function generateKey(given: unknown, extractable: boolean, usages: string[]): object {
  const algorithm = named(given);
  if (isSecret(algorithm)) {
    const material = new Uint8Array(Math.ceil(secretBits(algorithm) / 8));
    fillRandom(material);
    return secretKey(material, algorithm, extractable, usages);
  }
  const der = viewOf(failingAs("OperationError", () => generate(kindOf(algorithm), algorithm.modulusLength ?? 0)));
  return {
    publicKey: pairKey(
      viewOf(publicOf(der)),
      false,
      algorithm,
      true,
      usages.filter((usage) => fits(usage, "public")),
    ),
    privateKey: pairKey(
      der,
      true,
      algorithm,
      extractable,
      usages.filter((usage) => fits(usage, "private")),
    ),
  };
}

function pointAsJWK(point: Uint8Array, algorithm: Algorithm): JWK {
  const half = (point.length + 1) / 2;
  const coordinates = algorithm.namedCurve
    ? { x: encode(point.subarray(1, half)), y: encode(point.subarray(half)) }
    : { x: encode(point) };
  return { crv: kindOf(algorithm), ...coordinates } as JWK;
}

export function importKey(
  format: string,
  data: unknown,
  given: unknown,
  extractable: boolean,
  usages: string[],
): CryptoKey {
  const algorithm = named(given);
  const bytes = format === "jwk" ? decode((data as JWK).k) : viewOf(data, "keyData").slice();
  if (isSecret(algorithm)) {
    if (format !== "raw" && format !== "jwk") throw unsupported(format, algorithm);
    return secretKey(bytes, algorithm, extractable, usages);
  }
  if (format === "spki" || format === "pkcs8")
    return pairKey(bytes, format === "pkcs8", algorithm, extractable, usages);
  const jwk = format === "jwk" ? (data as JWK) : pointAsJWK(bytes, algorithm);
  const der = failingAs("DataError", () =>
    fromJWK(Object.fromEntries(Object.entries(jwk).filter(([, value]) => typeof value === "string"))),
  );
  return pairKey(viewOf(der), !!jwk.d, algorithm, extractable, usages);
}

/** The name that JSON Web Algorithms gives a key's algorithm, if it has one. */
function jwkAlgorithm({ name, hash, length }: Algorithm): string | undefined {
  const size = hash?.name.slice("SHA-".length);
  if (name.startsWith("AES")) return `A${length}${name.slice("AES-".length)}`;
  const oaep = size === "1" ? name : `${name}-${size}`;
  return {
    HMAC: `HS${size}`,
    "RSASSA-PKCS1-v1_5": `RS${size}`,
    "RSA-PSS": `PS${size}`,
    "RSA-OAEP": oaep,
    Ed25519: name,
  }[name];
}

export function exportKey(format: string, key: CryptoKey): ArrayBuffer | object {
  const material = materialOf(key);
  if (!key.extractable) throw new DOMException("key is not extractable", "InvalidAccessError");
  if (format === { secret: "raw", public: "spki", private: "pkcs8" }[key.type]) return material.slice().buffer;
  const jwk: JWK =
    key.type === "secret" ? { kty: "oct", k: encode(material) } : toJWK(material, key.type === "private");
  const alg = jwkAlgorithm(key.algorithm);
  if (format === "jwk") return { key_ops: [...key.usages], ext: true, ...(alg && { alg }), ...jwk };
  if (format !== "raw" || key.type !== "public" || !jwk.x) throw unsupported(format, key.algorithm);
  return concat(jwk.y ? [Uint8Array.of(4), decode(jwk.x), decode(jwk.y)] : [decode(jwk.x)]).buffer;
}
