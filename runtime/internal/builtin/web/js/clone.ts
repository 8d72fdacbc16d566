const errorClasses = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
const uncloneable = new Set([
  "Promise",
  "WeakMap",
  "WeakSet",
  "WeakRef",
  "Generator",
  "AsyncGenerator",
  "Symbol",
  "URL",
  "URLSearchParams",
  "Headers",
  "MessagePort",
]);
const refusal = (what: string) => new DOMException(`${what} could not be cloned.`, "DataCloneError");

const kindOf = (value: object): string => Object.prototype.toString.call(value).slice("[object ".length, -1);

const marked = Symbol("uncloneable");

export function markAsUncloneable(value: unknown): void {
  if (Object(value) === value) Reflect.defineProperty(value as object, marked, { value: true });
}

type View = Uint8Array & { [Symbol.toStringTag]: "Uint8Array" | "DataView" };

function clone(value: unknown, seen: Map<unknown, unknown>): unknown {
  if (typeof value === "function" || typeof value === "symbol") throw refusal(String(value));
  if (typeof value !== "object" || value === null) return value;
  if (seen.has(value)) return seen.get(value);
  if (marked in value) throw refusal("An object that is marked as uncloneable");
  const keep = <T>(copy: T): T => {
    seen.set(value, copy);
    return copy;
  };
  const kind = kindOf(value);
  if (kind === "Object" || kind === "Array") {
    const copy = keep(kind === "Array" ? new Array((value as unknown[]).length) : {}) as Record<string, unknown>;
    for (const key of Object.keys(value)) {
      const item = clone((value as Record<string, unknown>)[key], seen);
      if (key !== "__proto__") copy[key] = item;
      else Object.defineProperty(copy, key, { value: item, writable: true, enumerable: true, configurable: true });
    }
    return copy;
  }
  if (value instanceof Date) return keep(new Date(value.getTime()));
  if (value instanceof RegExp) return keep(new RegExp(value.source, value.flags));
  if (value instanceof ArrayBuffer) return keep(value.slice(0));
  if (ArrayBuffer.isView(value)) {
    const view = value as View;
    const Copy = globalThis[view[Symbol.toStringTag]] as Uint8ArrayConstructor;
    return keep(new Copy(clone(view.buffer, seen) as ArrayBuffer, view.byteOffset, view.length ?? view.byteLength));
  }
  if (value instanceof Map) {
    const copy = keep(new Map());
    for (const [key, item] of value) copy.set(clone(key, seen), clone(item, seen));
    return copy;
  }
  if (value instanceof Set) {
    const copy = keep(new Set());
    for (const item of value) copy.add(clone(item, seen));
    return copy;
  }
  if (value instanceof Error) {
    const Class = errorClasses.find((known) => known.name === value.name) ?? Error;
    const copy = keep(kind === "DOMException" ? new DOMException(value.message, value.name) : new Class(value.message));
    copy.stack = value.stack;
    if (!Object.hasOwn(value, "cause")) return copy;
    return Object.defineProperty(copy, "cause", {
      value: clone(value.cause, seen),
      writable: true,
      configurable: true,
    });
  }
  if (["Boolean", "Number", "String", "BigInt"].includes(kind)) return keep(Object(value.valueOf()));
  if (kind === "Blob" || kind === "File" || kind === "CryptoKey") return value; // nothing can change them
  if (uncloneable.has(kind)) throw refusal(`#<${kind}>`);
  return keep(clone({ ...value }, seen));
}

export function structuredClone<T>(value: T, options?: { transfer?: Iterable<unknown> }): T {
  const seen = new Map<unknown, unknown>();
  const transferred = [...(options?.transfer ?? [])];
  for (const item of transferred) seen.set(item, item instanceof ArrayBuffer ? item.slice(0) : item);
  const copy = clone(value, seen) as T;
  for (const item of transferred) if (item instanceof ArrayBuffer) item.transfer(0);
  return copy;
}
