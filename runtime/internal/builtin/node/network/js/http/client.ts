import { resumer } from "native:http";
import { checkString, coded, type Failure, invalidType, isURL, onAbort } from "../../../osio/js/checks.ts";
import type { Done } from "../../../osio/js/stream.ts";
import type { Socket } from "../net/socket.ts";
import type { TLSOptions } from "../tls/socket.ts";
import type { Agent, Connected } from "./agent.ts";
import { Exchange } from "./exchange.ts";
import type { IncomingMessage } from "./incoming.ts";
import { type GivenHeaders, OutgoingMessage, toPairs } from "./outgoing.ts";
import { connectionReset, validateHeaderName } from "./protocol.ts";

export interface RequestOptions extends TLSOptions {
  protocol?: string;
  hostname?: string;
  defaultPort?: number;
  socketPath?: string;
  method?: string;
  headers?: GivenHeaders;
  auth?: string;
  setHost?: boolean;
  setDefaultHeaders?: boolean;
  maxHeaderSize?: number;
  joinDuplicateHeaders?: boolean;
  agent?: Agent | false | null;
  createConnection?: (options: RequestOptions, callback: Connected) => Socket | undefined;
  _defaultAgent?: Agent;
}

const USUALLY_BODILESS = ["GET", "HEAD", "DELETE", "OPTIONS", "TRACE", "CONNECT"];

/** Takes a URL, options, or both; and then a listener. */
export function requestArguments(args: unknown[]): [RequestOptions, (() => void) | undefined] {
  const url = typeof args[0] === "string" ? new URL(args[0]) : isURL(args[0]) ? args[0] : undefined;
  const given = args.slice(url ? 1 : 0).find((each) => typeof each === "object");
  return [
    { ...(url && require("node:url").urlToHttpOptions(url)), ...given },
    args.find((each) => typeof each === "function") as () => void,
  ];
}

function chooseAgent({ agent, createConnection }: RequestOptions, usual: Agent): Agent | undefined {
  if (agent === false) return Reflect.construct(usual.constructor, []);
  if (agent && typeof agent.addRequest !== "function")
    throw invalidType("options.agent", "Agent-like Object, undefined, or false", agent);
  return agent ?? (createConnection ? undefined : usual);
}

export class ClientRequest extends OutgoingMessage {
  agent?: Agent;
  method: string;
  path: string;
  host: string;
  protocol: string;
  timeout?: number;
  aborted = false;
  reusedSocket = false;
  res: IncomingMessage | null = null;
  _options: RequestOptions;
  _exchange?: Exchange;
  /** Runs a task in the invocation that made the request, whichever one frees a socket for it. */
  #resume = resumer();

  constructor(...args: unknown[]) {
    super();
    const [options, listener] = requestArguments(args);
    const usual: Agent = options._defaultAgent ?? require("node:http").globalAgent;
    this.agent = chooseAgent(options, usual);
    this.protocol = options.protocol || usual.protocol;
    if (this.protocol !== usual.protocol && this.protocol !== this.agent?.protocol) {
      throw coded(
        "ERR_INVALID_PROTOCOL",
        `Protocol "${this.protocol}" not supported. Expected "${usual.protocol}"`,
        TypeError,
      );
    }
    this.path = options.path || "/";
    if (/[^!-\xff]/.test(this.path))
      throw coded("ERR_UNESCAPED_CHARACTERS", "Request path contains unescaped characters", TypeError);
    this.method = checkString(options.method || "GET", "options.method").toUpperCase();
    validateHeaderName(this.method, "Method");
    this.host = checkString(options.hostname || options.host || "localhost", "options.host");
    this.timeout = options.timeout;
    this.useChunkedEncodingByDefault = !USUALLY_BODILESS.includes(this.method);
    this.shouldKeepAlive = Boolean(this.agent && (this.agent.keepAlive || Number.isFinite(this.agent.maxSockets)));

    const defaultPort =
      options.defaultPort || (this.protocol === this.agent?.protocol && this.agent.defaultPort) || usual.defaultPort;
    const port = options.port || defaultPort;
    this._options = { ...options, protocol: this.protocol, host: this.host, port, signal: undefined };
    this.#setHeaders(options, Number(port) === defaultPort ? "" : `:${port}`);
    if (listener) this.once("response", listener);
    if (options.signal)
      this.once(
        "close",
        onAbort(options.signal, (error) => this.destroy(error)),
      );
    if (this.hasHeader("expect")) this.flushHeaders();
    if (this.agent) this.agent.addRequest(this, this._options);
    else this.#connectAlone();
  }

  #setHeaders({ headers = {}, auth, setHost, setDefaultHeaders = true }: RequestOptions, portSuffix: string): void {
    for (const [name, value] of toPairs(headers ?? {}))
      this[Array.isArray(headers) ? "appendHeader" : "setHeader"](name, value);
    if (!setDefaultHeaders)
      for (const name of ["connection", "content-length", "transfer-encoding"]) this._removed.add(name);
    if ((setHost ?? setDefaultHeaders) && !this.hasHeader("host")) {
      this.setHeader("Host", (/^[^[].*:.*:|^::/.test(this.host) ? `[${this.host}]` : this.host) + portSuffix);
    }
    if (auth && !this.hasHeader("authorization"))
      this.setHeader("Authorization", `Basic ${Buffer.from(auth).toString("base64")}`);
  }

  #connectAlone(): void {
    let answered = false;
    const connected: Connected = (error, socket) => {
      if (!answered) this.onSocket(socket, error);
      answered = true;
    };
    const socket = this._options.createConnection?.({ ...this._options, path: this._options.socketPath }, connected);
    if (socket) connected(null, socket);
  }

  onSocket(socket?: Socket, error?: Error | null): void {
    // Until the exchange listens, an error of the socket is kept on it and must not be thrown.
    const ignore = (): void => {};
    socket?.on("error", ignore);
    this.#resume(() => {
      if (!socket || socket.destroyed) this.destroy(error ?? socket?.errored ?? undefined);
      else if (this.destroyed) socket.destroy();
      else {
        this.socket = socket.off("error", ignore);
        this._exchange = new Exchange(this, socket);
        if (this.timeout !== undefined) socket.setTimeout?.(this.timeout);
        this.emit("socket", socket);
        this._flush();
      }
    });
  }

  override _implicitHeader(): void {
    this._storeHeader(`${this.method} ${this.path} HTTP/1.1`);
  }

  override _destroy(error: Failure | null, done: Done): void {
    this._exchange?.abandon();
    done(error ?? (this.res || (this.aborted && !this.socket) ? null : connectionReset("socket hang up")));
  }

  abort(): void {
    if (!this.aborted) process.nextTick(() => this.emit("abort"));
    this.aborted = true;
    this.destroy();
  }

  #withSocket(use: (socket: Socket) => void): void {
    if (this.socket) use(this.socket);
    else this.once("socket", use);
  }

  override setTimeout(milliseconds: number, listener?: () => void): this {
    if (listener) this.once("timeout", listener);
    this.timeout = milliseconds;
    if (!this.destroyed) this.socket?.setTimeout(milliseconds);
    return this;
  }

  setNoDelay(on?: boolean): void {
    this.#withSocket((socket) => socket.setNoDelay(on));
  }

  setSocketKeepAlive(on?: boolean, initialDelay?: number): void {
    this.#withSocket((socket) => socket.setKeepAlive(on, initialDelay));
  }
}
