// Errors that carry Node's codes, and the argument checks that throw them.
import type { Any } from "./types.ts";

export const coded = (code: string, message: string, Kind: ErrorConstructor = Error): Error & { code: string } =>
  Object.assign(new Kind(message), { code });

function describe(value: Any): string {
  if (value === null || value === undefined) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object") return `an instance of ${value.constructor?.name ?? "Object"}`;
  return `type ${typeof value} (${quote(typeof value === "string" && value.length > 28 ? `${value.slice(0, 25)}...` : value)})`;
}

function quote(value: unknown): string {
  if (typeof value === "object" && value !== null) return describe(value);
  return typeof value === "string" ? `'${value}'` : `${String(value)}${typeof value === "bigint" ? "n" : ""}`;
}

const role = (name: string) => (name.includes(".") ? "property" : "argument");

export const invalidType = (name: string, expected: string, value: unknown) =>
  coded(
    "ERR_INVALID_ARG_TYPE",
    `The "${name}" ${role(name)} must be of type ${expected}. Received ${describe(value)}`,
    TypeError,
  );

export const invalidValue = (name: string, value: unknown, reason = "is invalid") =>
  coded("ERR_INVALID_ARG_VALUE", `The ${role(name)} '${name}' ${reason}. Received ${quote(value)}`, TypeError);

export const outOfRange = (name: string, range: string, value: unknown) =>
  coded(
    "ERR_OUT_OF_RANGE",
    `The value of "${name}" is out of range. It must be ${range}. Received ${quote(value)}`,
    RangeError,
  );

export const missingArguments = (names: string) => coded("ERR_MISSING_ARGS", `${names} must be specified`, TypeError);

export class AbortError extends Error {
  code = "ABORT_ERR";
  override name = "AbortError";

  constructor(signal?: AbortSignal) {
    super("The operation was aborted", signal ? { cause: signal.reason } : undefined);
  }
}

export function checkType(
  value: unknown,
  name: string,
  type: "string" | "function" | "number" | "boolean" | "object",
): void {
  if (typeof value !== type || value === null) throw invalidType(name, type, value);
}

export function checkInteger(
  value: unknown,
  name: string,
  min = 0,
  max = Number.MAX_SAFE_INTEGER,
): asserts value is number {
  if (typeof value !== "number") throw invalidType(name, "number", value);
  if (!Number.isInteger(value)) throw outOfRange(name, "an integer", value);
  if (value < min || value > max) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
}

export function checkSignal(signal: Any, name = "options.signal"): void {
  if (signal !== undefined && (typeof signal !== "object" || signal === null || !("aborted" in signal))) {
    throw invalidType(name, "AbortSignal", signal);
  }
}

/** Calls listener when signal, if there is one, aborts. Returns the function that stops listening. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  signal?.addEventListener("abort", listener, { once: true });
  return () => signal?.removeEventListener("abort", listener);
}
