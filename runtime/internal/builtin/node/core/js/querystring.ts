import { coded } from "./internal/errors.ts";
import type { Any } from "./internal/types.ts";

function encodeComponent(value: unknown): string {
  try {
    return encodeURIComponent(`${value}`);
  } catch {
    throw coded("ERR_INVALID_URI", "URI malformed", URIError as Any);
  }
}

function unescapeBuffer(text: string, decodeSpaces?: boolean): Buffer {
  const byte = (_: string, hex: string) => String.fromCharCode(Number.parseInt(hex, 16));
  return Buffer.from((decodeSpaces ? text.replaceAll("+", " ") : text).replace(/%([\da-f]{2})/gi, byte), "latin1");
}

/** Never throws: what is not a valid escape stays as it is. */
function decodeComponent(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text.replace(/(%[\da-f]{2})+/gi, (run) => unescapeBuffer(run).toString());
  }
}

const asText = (value: unknown) =>
  ["string", "boolean", "bigint"].includes(typeof value) || Number.isFinite(value) ? String(value) : "";

function stringify(
  object: unknown,
  sep?: string,
  eq?: string,
  options?: { encodeURIComponent?: (text: string) => string },
): string {
  if (typeof object !== "object" || object === null) return "";
  const encode = options?.encodeURIComponent ?? querystring.escape;
  const pairsOf = ([key, values]: [string, unknown]) =>
    [values].flat().map((value) => encode(key) + (eq || "=") + encode(asText(value)));
  return Object.entries(object)
    .flatMap(pairsOf)
    .join(sep || "&");
}

interface ParseOptions {
  maxKeys?: number;
  decodeURIComponent?: (text: string) => string;
}

function parse(query: unknown, sep?: string, eq?: string, options?: ParseOptions): Record<string, string | string[]> {
  const parsed = Object.create(null);
  if (typeof query !== "string") return parsed;
  const decode = (text: string): string => {
    try {
      return (
        options?.decodeURIComponent?.(text.replaceAll("+", "%20")) ?? querystring.unescape(text.replaceAll("+", " "))
      );
    } catch {
      return decodeComponent(text.replaceAll("+", " "));
    }
  };
  const maxKeys = options?.maxKeys ?? 1000;
  for (const pair of query.split(sep || "&", maxKeys > 0 && maxKeys < Infinity ? maxKeys : undefined)) {
    if (pair === "") continue;
    const [name, ...rest] = pair.split(eq || "=");
    const [key, value] = [decode(name), decode(rest.join(eq || "="))];
    if (Array.isArray(parsed[key])) parsed[key].push(value);
    else parsed[key] = key in parsed ? [parsed[key], value] : value;
  }
  return parsed;
}

/** A program may replace `escape` and `unescape`. */
const querystring = {
  unescapeBuffer,
  unescape: decodeComponent,
  escape: encodeComponent,
  stringify,
  encode: stringify,
  parse,
  decode: parse,
};
export default querystring;
