// Names and checks of HTTP/1 that clients and servers share.
import { statusText } from "native:http";
import { coded, type Failure } from "../../../osio/js/checks.ts";

export const maxHeaderSize = 16384;

export const METHODS =
  `ACL BIND CHECKOUT CONNECT COPY DELETE GET HEAD LINK LOCK M-SEARCH MERGE MKACTIVITY MKCALENDAR MKCOL MOVE NOTIFY
  OPTIONS PATCH POST PROPFIND PROPPATCH PURGE PUT QUERY REBIND REPORT SEARCH SOURCE SUBSCRIBE TRACE UNBIND UNLINK UNLOCK
  UNSUBSCRIBE`.split(/\s+/);

/** The texts are Go's, but for those that Node words differently. */
export const STATUS_CODES: Record<number, string> = {
  413: "Payload Too Large",
  414: "URI Too Long",
  416: "Range Not Satisfiable",
  418: "I'm a Teapot",
  509: "Bandwidth Limit Exceeded",
};
for (let status = 100; status < 512; status++) {
  const text = statusText(status);
  if (text) STATUS_CODES[status] ??= text;
}

export function validateHeaderName(name: unknown, label = "Header name"): void {
  if (typeof name !== "string" || !/^[\w!#$%&'*+.^`|~-]+$/.test(name)) {
    throw coded("ERR_INVALID_HTTP_TOKEN", `${label} must be a valid HTTP token ["${String(name)}"]`, TypeError);
  }
}

export function validateHeaderValue(name: string, value: unknown): void {
  if (value === undefined)
    throw coded("ERR_HTTP_INVALID_HEADER_VALUE", `Invalid value "undefined" for header "${name}"`, TypeError);
  if (/[^\t\x20-\x7e\x80-\xff]/.test(String(value)))
    throw coded("ERR_INVALID_CHAR", `Invalid character in header content ["${name}"]`, TypeError);
}

export const connectionReset = (message: string): Failure => coded("ECONNRESET", message);

/** Adds listeners, and returns the function that removes them. */
export function listen(
  emitter: NodeJS.EventEmitter,
  listeners: Record<string, (...args: never[]) => void>,
): () => void {
  const entries = Object.entries(listeners) as [string, () => void][];
  for (const [name, listener] of entries) emitter.on(name, listener);
  return () => {
    for (const [name, listener] of entries) emitter.off(name, listener);
  };
}

/** Stops the flow of a socket that changes hands, so that its new owner's data listener starts it again. */
export function handOver(socket: NodeJS.ReadableStream): void {
  Object.assign(Reflect.get(socket, "_readableState"), { flowing: null, paused: false });
}
