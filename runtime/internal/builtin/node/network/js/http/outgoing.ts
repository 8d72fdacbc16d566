import { Writable } from "node:stream";
import { callable } from "../../../core/js/internal/callable.ts";
import { coded, invalidType, invalidValue } from "../../../osio/js/checks.ts";
import type { Done } from "../../../osio/js/stream.ts";
import type { Socket } from "../net/socket.ts";
import { validateHeaderName, validateHeaderValue } from "./protocol.ts";

export type HeaderValue = string | number | readonly string[];
export type GivenHeaders = Record<string, HeaderValue> | readonly unknown[];

/** Takes an object, a list of pairs, or a list in which names and values alternate. */
export function toPairs(headers: GivenHeaders): [string, HeaderValue][] {
  if (!Array.isArray(headers)) return Object.entries(headers) as [string, HeaderValue][];
  if (Array.isArray(headers[0])) return headers;
  if (headers.length % 2 !== 0) throw invalidValue("headers", headers);
  return Array.from({ length: headers.length / 2 }, (_, i) => [headers[2 * i], headers[2 * i + 1]]);
}

export function fieldLines(pairs: Iterable<[string, HeaderValue]>): string {
  let lines = "";
  for (const [name, value] of pairs) {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    const values = !Array.isArray(value) ? [value] : name.toLowerCase() === "cookie" ? [value.join("; ")] : value;
    for (const each of values) lines += `${name}: ${each}\r\n`;
  }
  return lines;
}

const latin1 = (text: string): Buffer => Buffer.from(text, "latin1");

class Outgoing extends Writable {
  declare socket: Socket | null;
  declare sendDate: boolean;
  declare shouldKeepAlive: boolean;
  declare chunkedEncoding: boolean;
  declare useChunkedEncodingByDefault: boolean;
  /** The fields, by their names in lower case. */
  declare _fields: Map<string, [string, HeaderValue]>;
  /** The names that were removed, and so get no default. */
  declare _removed: Set<string>;
  /** The whole head, once it is fixed. */
  declare _header: string | null;
  declare _headerSent: boolean;
  declare _hasBody: boolean;
  /** Known only if end is the first write. */
  declare _contentLength?: number;
  declare _keepAliveSeconds?: number;
  declare _trailer: string;
  /** The writes that wait for a socket. */
  declare _unsent: [Buffer, Done][];

  get headersSent(): boolean {
    return this._header !== null;
  }

  get finished(): boolean {
    return this.writableEnded;
  }

  get connection(): Socket | null {
    return this.socket;
  }

  _checkUnsent(action: string): void {
    if (this._header)
      throw coded("ERR_HTTP_HEADERS_SENT", `Cannot ${action} headers after they are sent to the client`);
  }

  setHeader(name: string, value: HeaderValue): this {
    this._checkUnsent("set");
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this._fields.set(name.toLowerCase(), [name, value]);
    return this;
  }

  appendHeader(name: string, value: HeaderValue): this {
    this._checkUnsent("append");
    validateHeaderValue(name, value);
    const existing = this._fields.get(String(name).toLowerCase());
    return existing
      ? this.setHeader(existing[0], [existing[1], value].flat() as string[])
      : this.setHeader(name, value);
  }

  setHeaders(headers: Headers | Map<string, HeaderValue>): this {
    if (typeof headers?.keys !== "function" || typeof headers.get !== "function")
      throw invalidType("headers", "Headers or Map", headers);
    for (const [name, value] of headers)
      this.setHeader(name, name === "set-cookie" && "getSetCookie" in headers ? headers.getSetCookie() : value);
    return this;
  }

  getHeader(name: string): HeaderValue | undefined {
    return this._fields.get(name.toLowerCase())?.[1];
  }

  hasHeader(name: string): boolean {
    return this._fields.has(name.toLowerCase());
  }

  getHeaderNames(): string[] {
    return [...this._fields.keys()];
  }

  getRawHeaderNames(): string[] {
    return [...this._fields.values()].map(([name]) => name);
  }

  getHeaders(): Record<string, HeaderValue> {
    return Object.assign(
      Object.create(null),
      Object.fromEntries([...this._fields].map(([key, [, value]]) => [key, value])),
    );
  }

  removeHeader(name: string): void {
    this._checkUnsent("remove");
    this._fields.delete(name.toLowerCase());
    this._removed.add(name.toLowerCase());
  }

  addTrailers(trailers: GivenHeaders): void {
    this._trailer = fieldLines(toPairs(trailers));
  }

  flushHeaders(): void {
    if (!this._header) this._implicitHeader();
    if (!this._headerSent) this._send([], () => {});
  }

  setTimeout(milliseconds: number, listener?: () => void): this {
    if (listener) this.on("timeout", listener);
    this.socket?.setTimeout(milliseconds);
    return this;
  }

  _implicitHeader(): void {
    throw coded("ERR_METHOD_NOT_IMPLEMENTED", "The _implicitHeader() method is not implemented");
  }

  /** Fixes the head, with the fields that tell where the body ends and whether the connection stays. */
  _storeHeader(startLine: string): void {
    const lacks = (name: string): boolean => !this._fields.has(name) && !this._removed.has(name);
    const hasToken = (name: string, token: RegExp): boolean => token.test(String(this.getHeader(name) ?? ""));
    let framing = "";
    this.chunkedEncoding = this._hasBody && hasToken("transfer-encoding", /\bchunked\b/i);
    let isDelimited = !this._hasBody || this.chunkedEncoding || this.hasHeader("content-length");
    if (!isDelimited && !this.hasHeader("transfer-encoding") && this.useChunkedEncodingByDefault) {
      if (this._contentLength !== undefined && lacks("content-length") && !this.hasHeader("trailer")) {
        framing = `Content-Length: ${this._contentLength}\r\n`;
      } else if (lacks("transfer-encoding")) {
        framing = "Transfer-Encoding: chunked\r\n";
        this.chunkedEncoding = true;
      }
      isDelimited = framing !== "";
    }
    // A request with no framing has no body, but such a response ends only with its connection.
    const mayStay = isDelimited || !startLine.startsWith("HTTP/");
    this.shouldKeepAlive =
      mayStay && (this.hasHeader("connection") ? !hasToken("connection", /\bclose\b/i) : this.shouldKeepAlive);

    let head = `${startLine}\r\n${fieldLines(this._fields.values())}`;
    if (this.sendDate && lacks("date")) head += `Date: ${new Date().toUTCString()}\r\n`;
    if (lacks("connection")) {
      head += `Connection: ${this.shouldKeepAlive ? "keep-alive" : "close"}\r\n`;
      if (this.shouldKeepAlive && this._keepAliveSeconds && lacks("keep-alive"))
        head += `Keep-Alive: timeout=${this._keepAliveSeconds}\r\n`;
    }
    this._header = `${head}${framing}\r\n`;
  }

  override write(chunk: unknown, ...rest: unknown[]): boolean {
    if (!this._header && (typeof chunk === "string" || chunk instanceof Uint8Array)) this._implicitHeader();
    return super.write(chunk, ...(rest as []));
  }

  override end(...args: unknown[]): this {
    const callback = args.find((each) => typeof each === "function") as (() => void) | undefined;
    const chunk = (typeof args[0] !== "function" && args[0]) || undefined;
    const encoding = (typeof args[1] === "string" ? args[1] : undefined) as BufferEncoding;
    if (chunk && typeof chunk !== "string" && !(chunk instanceof Uint8Array)) {
      throw invalidType("chunk", "string or an instance of Buffer or Uint8Array", chunk);
    }
    if (!this._header) {
      this._contentLength = Buffer.byteLength((chunk as string) ?? "", encoding);
      this._implicitHeader();
    }
    return super.end(chunk, encoding, callback);
  }

  override _write(chunk: Buffer, _: unknown, done: Done): void {
    if (!this._hasBody || chunk.length === 0) this._send([], done);
    else
      this._send(
        this.chunkedEncoding ? [latin1(`${chunk.length.toString(16)}\r\n`), chunk, latin1("\r\n")] : [chunk],
        done,
      );
  }

  override _final(done: Done): void {
    this._send(this.chunkedEncoding ? [latin1(`0\r\n${this._trailer}\r\n`)] : [], done);
  }

  _send(parts: Buffer[], done: Done): void {
    if (!this._headerSent) parts.unshift(latin1(this._header as string));
    this._headerSent = true;
    this._unsent.push([parts.length === 1 ? parts[0] : Buffer.concat(parts), done]);
    this._flush();
  }

  /** A write that fails is left unanswered here, since the socket's close destroys the message. */
  _flush(): void {
    const { socket } = this;
    if (!socket) return;
    for (const [data, done] of this._unsent.splice(0)) {
      if (socket.writable) socket.write(data, (error) => error || done());
    }
  }
}

export function startMessage(message: Outgoing): void {
  Reflect.apply(Writable, message, [{ autoDestroy: false }]);
  Object.assign(message, {
    socket: null,
    sendDate: false,
    shouldKeepAlive: true,
    chunkedEncoding: false,
    useChunkedEncodingByDefault: true,
  });
  Object.assign(message, {
    _fields: new Map(),
    _removed: new Set(),
    _header: null,
    _headerSent: false,
    _hasBody: true,
    _trailer: "",
    _unsent: [],
  });
}

export type OutgoingMessage = Outgoing;
export const OutgoingMessage = callable("OutgoingMessage", Outgoing, startMessage);
