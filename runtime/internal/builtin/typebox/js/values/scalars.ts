// What Convert makes of a primitive. Each function gives NONE for a value that has no such form.
import type { Data } from "./data.ts";

export const NONE = Symbol("no such form");

const BIGINT = /^-?(0|[1-9]\d*)n$/;

function toNumber(value: Data): Data {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : NONE;
  if (typeof value !== "string")
    return Number.isFinite(value) || typeof value === "boolean" || value == null ? Number(value ?? 0) : NONE;
  if (/^(true|false)$/i.test(value)) return Number(value.length === 4);
  return BIGINT.test(value)
    ? toNumber(BigInt(value.slice(0, -1)))
    : Number.isFinite(Number(value))
      ? Number(value)
      : NONE;
}

function toBigInt(value: Data): Data {
  if (typeof value === "bigint") return value;
  if (typeof value === "string" && /^-?(0|[1-9]\d*)(n|\.\d+)?$/.test(value)) return BigInt(value.replace(/n|\..*/, ""));
  const number = typeof value !== "string" || /^(true|false)$/i.test(value) ? toNumber(value) : NONE;
  return number === NONE ? NONE : BigInt(Math.trunc(number));
}

function toBoolean(value: Data): Data {
  const word = typeof value === "string" ? value.toLowerCase() : value;
  if ([true, 1, 1n, "1", "true"].includes(word)) return true;
  return [false, 0, 0n, "0", "false", null, undefined].includes(word) ? false : NONE;
}

const isNothing = (value: Data): boolean =>
  [false, 0, 0n, "", "0", null, undefined, "null", "undefined"].includes(
    typeof value === "string" ? value.toLowerCase() : value,
  );

export const converters: Record<string, (value: Data) => Data> = {
  number: toNumber,
  bigint: toBigInt,
  boolean: toBoolean,
  integer: (value) => (toNumber(value) === NONE ? NONE : Math.trunc(toNumber(value))),
  null: (value) => (isNothing(value) ? null : NONE),
  undefined: (value) => (isNothing(value) ? undefined : NONE),
  void: (value) => (isNothing(value) ? undefined : NONE),
  string(value) {
    if (value === undefined) return "";
    return value === null || Number.isFinite(value) || ["string", "boolean", "bigint"].includes(typeof value)
      ? String(value)
      : NONE;
  },
};
