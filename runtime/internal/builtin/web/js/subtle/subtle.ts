import * as native from "native:web/subtle";
import { type Bytes, internal, requireInternal, tag, viewOf } from "../idl.ts";
import { exportKey, generateKey, importKey, secretBits } from "./formats.ts";
import { type Algorithm, type CryptoKey, failingAs, hashName, materialOf, named } from "./key.ts";

const none = new Uint8Array();

/** Checks that key is for this algorithm and usage, and runs an operation with it. */
function using<T>(
  given: unknown,
  key: CryptoKey,
  usage: string,
  run: (algorithm: Algorithm, material: Uint8Array, hash: string) => T,
): T {
  const [algorithm, material] = [named(given), materialOf(key)];
  if (key.algorithm.name !== algorithm.name || !key.usages.includes(usage)) {
    throw new DOMException(`Unable to use this key to ${usage}`, "InvalidAccessError");
  }
  const hash = key.algorithm.hash?.name ?? (/ECDSA|KDF/.test(algorithm.name) ? hashName(algorithm.hash) : "");
  return failingAs("OperationError", () => run(algorithm, material, hash));
}

function cipher(given: unknown, key: CryptoKey, data: unknown, usage: string): ArrayBuffer {
  const encrypt = usage === "encrypt" || usage === "wrapKey";
  return using(
    given,
    key,
    usage,
    ({ name, iv, counter, label = none, additionalData = none, tagLength = 128 }, material, hash) => {
      if (name === "RSA-OAEP") return native.oaep(hash, encrypt, material, viewOf(data), viewOf(label));
      return native.aes(
        name,
        encrypt,
        material,
        viewOf(iv ?? counter, "iv"),
        viewOf(data),
        viewOf(additionalData),
        tagLength / 8,
      );
    },
  );
}

function derive(given: unknown, key: CryptoKey, bits: number | null | undefined, usage: string): ArrayBuffer {
  return using(given, key, usage, (algorithm, material, hash) => {
    const { name, salt, info, iterations } = algorithm;
    if (!hash) {
      const shared = native.agree(material, materialOf(algorithm.public));
      if (bits && bits > shared.byteLength * 8) throw new Error("derived bit length is too small");
      return shared.slice(0, bits ? Math.ceil(bits / 8) : undefined);
    }
    if (!bits || bits % 8 !== 0) throw new Error("length must be a multiple of 8");
    if (name === "HKDF") return native.hkdf(hash, material, viewOf(salt, "salt"), viewOf(info, "info"), bits / 8);
    if (!(iterations >= 1)) throw new Error("iterations cannot be zero");
    return native.pbkdf2(hash, material, viewOf(salt, "salt"), iterations, bits / 8);
  });
}

const saltOf = ({ name, saltLength }: Algorithm): number => (name === "RSA-PSS" ? saltLength : -1);

export class SubtleCrypto {
  constructor(key?: symbol) {
    requireInternal(key);
  }

  async digest(algorithm: unknown, data: Bytes): Promise<ArrayBuffer> {
    return native.digest(hashName(algorithm), viewOf(data, "data"));
  }

  async generateKey(...args: Parameters<typeof generateKey>): Promise<object> {
    return generateKey(...args);
  }

  async importKey(...args: Parameters<typeof importKey>): Promise<CryptoKey> {
    return importKey(...args);
  }

  async exportKey(format: string, key: CryptoKey): Promise<object> {
    return exportKey(format, key);
  }

  async sign(given: unknown, key: CryptoKey, data: Bytes): Promise<ArrayBuffer> {
    return using(given, key, "sign", (algorithm, material, hash) =>
      algorithm.name === "HMAC"
        ? native.hmac(hash, material, viewOf(data))
        : native.sign(hash, saltOf(algorithm), material, viewOf(data)),
    );
  }

  async verify(given: unknown, key: CryptoKey, signature: Bytes, data: Bytes): Promise<boolean> {
    return using(given, key, "verify", (algorithm, material, hash) => {
      if (algorithm.name === "HMAC")
        return native.equal(viewOf(native.hmac(hash, material, viewOf(data))), viewOf(signature));
      return native.verify(hash, saltOf(algorithm), material, viewOf(data), viewOf(signature));
    });
  }

  async encrypt(algorithm: unknown, key: CryptoKey, data: Bytes): Promise<ArrayBuffer> {
    return cipher(algorithm, key, data, "encrypt");
  }

  async decrypt(algorithm: unknown, key: CryptoKey, data: Bytes): Promise<ArrayBuffer> {
    return cipher(algorithm, key, data, "decrypt");
  }

  async deriveBits(algorithm: unknown, key: CryptoKey, bits?: number | null): Promise<ArrayBuffer> {
    return derive(algorithm, key, bits, "deriveBits");
  }

  async deriveKey(
    algorithm: unknown,
    key: CryptoKey,
    target: unknown,
    extractable: boolean,
    usages: string[],
  ): Promise<CryptoKey> {
    return importKey(
      "raw",
      derive(algorithm, key, secretBits(named(target)), "deriveKey"),
      target,
      extractable,
      usages,
    );
  }

  async wrapKey(format: string, key: CryptoKey, wrapper: CryptoKey, algorithm: unknown): Promise<ArrayBuffer> {
    const exported = exportKey(format, key);
    return cipher(
      algorithm,
      wrapper,
      format === "jwk" ? new TextEncoder().encode(JSON.stringify(exported)) : exported,
      "wrapKey",
    );
  }

  async unwrapKey(
    format: string,
    data: Bytes,
    wrapper: CryptoKey,
    algorithm: unknown,
    ...key: [unknown, boolean, string[]]
  ): Promise<CryptoKey> {
    const plain = cipher(algorithm, wrapper, data, "unwrapKey");
    return importKey(format, format === "jwk" ? JSON.parse(new TextDecoder().decode(plain)) : plain, ...key);
  }
}

tag(SubtleCrypto);
export const subtle = new SubtleCrypto(internal);
