import * as native from "native:core/bytes";
import { encodingOf, findEncoding } from "../internal/encoding.ts";
import { checkInteger, checkType, coded, invalidType, invalidValue, outOfRange } from "../internal/errors.ts";
import type { Any } from "../internal/types.ts";
import { defineNumberMethods } from "./numbers.ts";

/** Lower than Node's, because an allocation that fails would end the whole process. */
export const kMaxLength = 2 ** 31 - 1;

const { fill, subarray } = Uint8Array.prototype;
const part = (bytes: Uint8Array, start?: number, end?: number): Uint8Array => subarray.call(bytes, start, end);
const outOfBounds = (name: string) =>
  coded("ERR_BUFFER_OUT_OF_BOUNDS", `"${name}" is outside of buffer bounds`, RangeError);

function checkBytes(value: unknown, name: string): void {
  if (!(value instanceof Uint8Array)) throw invalidType(name, "Buffer or Uint8Array", value);
}

/** A range that is checked, where slice and toString would clamp it. */
function strictPart(bytes: Uint8Array, name: string, start = 0, end = bytes.length): Uint8Array {
  checkInteger(start, `${name}Start`);
  checkInteger(end, `${name}End`, 0, bytes.length);
  return part(bytes, start, end);
}

function search(bytes: Uint8Array, value: Any, offset: Any, encoding: unknown, forward: boolean): number {
  if (typeof offset === "string") return search(bytes, value, undefined, offset, forward);
  let start = Math.trunc(Number(offset));
  if (Number.isNaN(start)) start = forward ? 0 : bytes.length;
  else if (start < 0) start += bytes.length;
  let wanted: Uint8Array = value;
  if (typeof value === "number") wanted = Uint8Array.of(value);
  else if (typeof value === "string") wanted = from(value, encoding);
  else checkBytes(value, "value");
  if (!forward)
    return start < 0 && wanted.length > 0
      ? -1
      : native.lastIndexOf(part(bytes, 0, Math.max(start, 0) + wanted.length), wanted);
  start = Math.min(Math.max(start, 0), bytes.length);
  const found = native.indexOf(part(bytes, start), wanted);
  return found < 0 ? -1 : start + found;
}

function swap(bytes: Bytes, width: number): Bytes {
  if (bytes.length % width)
    throw coded("ERR_INVALID_BUFFER_SIZE", `Buffer size must be a multiple of ${width * 8}-bits`, RangeError);
  native.swap(bytes, width);
  return bytes;
}

/**
 * The real class. Buffer itself is a function with the same prototype, because its arguments differ from
 * Uint8Array's.
 */
class Bytes extends Uint8Array {
  override toString(encoding?: string, start?: number, end?: number): string {
    const bytes =
      start === undefined && end === undefined ? this : part(this, Math.max(start ?? 0, 0), end && Math.max(end, 0));
    return native.decode(bytes, encodingOf(encoding));
  }

  toJSON(): { type: "Buffer"; data: number[] } {
    return { type: "Buffer", data: Array.from(this) };
  }

  write(text: string, offset?: Any, length?: Any, encoding?: string): number {
    checkType(text, "string", "string");
    if (typeof offset === "string") return this.write(text, 0, undefined, offset);
    if (typeof length === "string") return this.write(text, offset, undefined, length);
    if (offset !== undefined) checkInteger(offset, "offset", 0, this.length);
    if (length !== undefined) checkInteger(length, "length", 0, this.length);
    const name = encodingOf(encoding);
    const encoded = from(text, name);
    let count = Math.min(encoded.length, length ?? Infinity, this.length - (offset ?? 0));
    // Only whole characters are written.
    if (name === "utf16le") count -= count % 2;
    while (name === "utf8" && (encoded[count] & 0xc0) === 0x80) count--;
    this.set(part(encoded, 0, count), offset);
    return count;
  }

  override fill(value: Any, start?: Any, end?: Any, encoding?: string): this {
    if (typeof start === "string") return this.fill(value, 0, undefined, start);
    if (typeof end === "string") return this.fill(value, start, undefined, end);
    const target = strictPart(this, "fill", start, end);
    if (value === "" || (typeof value !== "string" && !ArrayBuffer.isView(value))) {
      fill.call(target, value & 255);
      return this;
    }
    const pattern =
      typeof value === "string"
        ? from(value, encoding)
        : new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    if (pattern.length === 0) throw invalidValue("value", value);
    target.set(part(pattern, 0, target.length));
    for (let filled = pattern.length; filled < target.length; filled *= 2) target.copyWithin(filled, 0, filled);
    return this;
  }

  copy(target: Uint8Array, targetStart = 0, sourceStart = 0, sourceEnd = this.length): number {
    if (!ArrayBuffer.isView(target)) throw invalidType("target", "Buffer or Uint8Array", target);
    const [at, start, end] = [targetStart, sourceStart, sourceEnd].map((index) => Math.floor(index) || 0);
    if (at < 0) throw outOfRange("targetStart", ">= 0", at);
    checkInteger(start, "sourceStart", 0, this.length);
    if (end < 0) throw outOfRange("sourceEnd", ">= 0", end);
    if (at >= target.byteLength) return 0;
    const copied = part(this, start, Math.min(end, start + target.byteLength - at));
    new Uint8Array(target.buffer, target.byteOffset).set(copied, at);
    return copied.length;
  }

  equals(other: Uint8Array): boolean {
    checkBytes(other, "otherBuffer");
    return native.compare(this, other) === 0;
  }

  compare(
    target: Uint8Array,
    targetStart?: number,
    targetEnd?: number,
    sourceStart?: number,
    sourceEnd?: number,
  ): number {
    checkBytes(target, "target");
    return native.compare(
      strictPart(this, "source", sourceStart, sourceEnd),
      strictPart(target, "target", targetStart, targetEnd),
    );
  }

  override indexOf(value: unknown, offset?: unknown, encoding?: string): number {
    return search(this, value, offset, encoding, true);
  }

  override lastIndexOf(value: unknown, offset?: unknown, encoding?: string): number {
    return search(this, value, offset, encoding, false);
  }

  override includes(value: unknown, offset?: unknown, encoding?: string): boolean {
    return search(this, value, offset, encoding, true) >= 0;
  }

  override slice(start?: number, end?: number): Bytes {
    return part(this, start, end) as Bytes;
  }

  swap16(): Bytes {
    return swap(this, 2);
  }

  swap32(): Bytes {
    return swap(this, 4);
  }

  swap64(): Bytes {
    return swap(this, 8);
  }

  inspect(): string {
    const limit = require("node:buffer").INSPECT_MAX_BYTES;
    const hidden = this.length - limit;
    const shown = this.toString("hex", 0, limit).replace(/..(?!$)/g, "$& ");
    return `<Buffer ${shown}${hidden > 0 ? ` ... ${hidden} more byte${hidden > 1 ? "s" : ""}` : ""}>`;
  }
}

function from(value: Any, encodingOrOffset?: Any, length?: number): Bytes {
  if (typeof value === "string")
    return new Bytes(native.encode(value, encodingOf(typeof encodingOrOffset === "string" && encodingOrOffset)));
  if (value instanceof ArrayBuffer) {
    const offset = Number(encodingOrOffset) || 0;
    if (offset > value.byteLength) throw outOfBounds("offset");
    if (length !== undefined && length > value.byteLength - offset) throw outOfBounds("length");
    return new Bytes(value, offset, length === undefined ? undefined : Math.max(length, 0) || 0);
  }
  if (typeof value === "object" && value !== null) {
    const inner = value.valueOf?.();
    if (inner && inner !== value && (typeof inner === "string" || typeof inner === "object"))
      return from(inner, encodingOrOffset, length);
    if (value.length !== undefined || value.buffer instanceof ArrayBuffer)
      return new Bytes(value.length > 0 ? value : 0);
    if (value.type === "Buffer" && Array.isArray(value.data)) return new Bytes(value.data);
    const text = value[Symbol.toPrimitive]?.("string");
    if (typeof text === "string") return from(text, encodingOrOffset);
  }
  throw invalidType("first", "string, Buffer, ArrayBuffer, Array or Array-like Object", value);
}

function alloc(size: number, filler?: unknown, encoding?: string): Bytes {
  checkType(size, "size", "number");
  if (!(size >= 0 && size <= kMaxLength)) throw outOfRange("size", `>= 0 && <= ${kMaxLength}`, size);
  const made = new Bytes(size);
  return filler && size > 0 ? made.fill(filler, 0, made.length, encoding) : made;
}

function concat(list: Uint8Array[], total?: number): Bytes {
  if (!Array.isArray(list)) throw invalidType("list", "Array", list);
  let length = 0;
  for (let i = 0; i < list.length; i++) {
    checkBytes(list[i], `list[${i}]`);
    length += list[i].length;
  }
  if (total !== undefined) checkInteger(total, "length");
  const joined = alloc(list.length > 0 ? (total ?? length) : 0);
  for (let i = 0, at = 0; i < list.length && at < joined.length; at += list[i++].length) {
    joined.set(at + list[i].length > joined.length ? part(list[i], 0, joined.length - at) : list[i], at);
  }
  return joined;
}

function byteLength(value: Any, encoding?: string): number {
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return value.byteLength;
  if (typeof value !== "string") throw invalidType("string", "string, Buffer or ArrayBuffer", value);
  const name = findEncoding(encoding) ?? "utf8";
  if (name === "utf8") return native.utf8Length(value);
  if (name.startsWith("base64")) return Math.floor((value.replace(/==?$/, "").length * 3) / 4);
  return name === "hex" ? value.length >>> 1 : value.length * (name === "utf16le" ? 2 : 1);
}

function legacy(value: unknown, encodingOrOffset?: unknown, length?: number): Bytes {
  return typeof value === "number" ? alloc(value) : from(value, encodingOrOffset, length);
}

export type Buffer = globalThis.Buffer;
export const Buffer: BufferConstructor = Object.assign(legacy as Any, {
  prototype: Bytes.prototype,
  poolSize: 8192,
  from,
  alloc,
  concat,
  byteLength,
  of: (...items: number[]) => new Bytes(items),
  allocUnsafe: (size: number) => alloc(size),
  allocUnsafeSlow: (size: number) => alloc(size),
  isBuffer: (value: unknown) => value instanceof Bytes,
  isEncoding: (name: unknown) => typeof name === "string" && findEncoding(name) !== undefined,
  compare(a: Uint8Array, b: Uint8Array): number {
    checkBytes(a, "buf1");
    checkBytes(b, "buf2");
    return native.compare(a, b);
  },
  copyBytesFrom(view: Uint8Array, offset = 0, length?: number): Bytes {
    if (!ArrayBuffer.isView(view)) throw invalidType("view", "TypedArray", view);
    checkInteger(offset, "offset");
    if (length !== undefined) checkInteger(length, "length");
    const chosen = part(view, offset, offset + (length ?? view.length));
    return new Bytes(new Uint8Array(chosen.buffer, chosen.byteOffset, chosen.byteLength));
  },
});
Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperties(Buffer, { name: { value: "Buffer" }, [Symbol.species]: { value: Bytes } });
Object.assign(Bytes.prototype, {
  constructor: Buffer,
  toLocaleString: Bytes.prototype.toString,
  [Symbol.for("nodejs.util.inspect.custom")]: Bytes.prototype.inspect,
});
defineNumberMethods(Bytes.prototype);

// Not documented, but parsers on npm call them for speed.
for (const name of ["ascii", "base64", "base64url", "hex", "latin1", "ucs2", "utf8"]) {
  Object.assign(Bytes.prototype, {
    [`${name}Slice`](this: Uint8Array, start?: number, end?: number): string {
      return native.decode(part(this, start, end), encodingOf(name));
    },
    [`${name}Write`](this: Uint8Array, text: string, offset?: number, length?: number): number {
      return Bytes.prototype.write.call(this, text, offset, length, name);
    },
  });
}
