import { fillRandom } from "native:web/host";
import { internal, requireInternal, tag, viewOf } from "./idl.ts";

const maxRandomBytes = 65536;

export class Crypto {
  constructor(key?: symbol) {
    requireInternal(key);
  }

  get subtle(): object {
    return (require("./subtle/subtle.ts") as typeof import("./subtle/subtle.ts")).subtle;
  }

  getRandomValues<T extends ArrayBufferView>(array: T): T {
    if (!ArrayBuffer.isView(array) || /Float|DataView/.test(Object.prototype.toString.call(array))) {
      throw new DOMException("The data argument must be an integer-type TypedArray", "TypeMismatchError");
    }
    if (array.byteLength > maxRandomBytes)
      throw new DOMException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
    fillRandom(viewOf(array));
    return array;
  }

  randomUUID(): string {
    const bytes = new Uint8Array(16);
    fillRandom(bytes);
    bytes[6] = (bytes[6] & 0x0f) | 0x40; // version 4
    bytes[8] = (bytes[8] & 0x3f) | 0x80; // the variant
    const digits = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  }
}

tag(Crypto);
export const crypto = new Crypto(internal);
