import { coded } from "./errors.ts";

const canonical: Record<string, BufferEncoding | undefined> = Object.assign(Object.create(null), {
  utf8: "utf8",
  "utf-8": "utf8",
  utf16le: "utf16le",
  "utf-16le": "utf16le",
  ucs2: "utf16le",
  "ucs-2": "utf16le",
  latin1: "latin1",
  binary: "latin1",
  ascii: "ascii",
  base64: "base64",
  base64url: "base64url",
  hex: "hex",
});

export const findEncoding = (name: unknown): BufferEncoding | undefined => canonical[String(name).toLowerCase()];

/** The canonical name of an encoding, which is UTF-8 when none is given. */
export function encodingOf(name: unknown): BufferEncoding {
  const found = name ? findEncoding(name) : "utf8";
  if (!found) throw coded("ERR_UNKNOWN_ENCODING", `Unknown encoding: ${name}`, TypeError);
  return found;
}
