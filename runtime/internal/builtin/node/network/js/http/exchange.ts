import { createParser, type Head, type Parser } from "native:http";
import type { Failure } from "../../../osio/js/checks.ts";
import type { Socket } from "../net/socket.ts";
import type { ClientRequest } from "./client.ts";
import { IncomingMessage } from "./incoming.ts";
import { connectionReset, handOver, listen, maxHeaderSize } from "./protocol.ts";

/** How long before the server's own limit an idle socket is dropped. */
const KEEP_ALIVE_MARGIN = 1000;

/** A request's use of a socket, from when it gets one until it gives it back. */
export class Exchange {
  #request: ClientRequest;
  #socket: Socket;
  #parser: Parser;
  #response?: IncomingMessage;
  #keepAlive = false;
  /** Cleared when the socket is no longer this request's. */
  #stopListening?: () => void;

  constructor(request: ClientRequest, socket: Socket) {
    this.#request = request;
    this.#socket = socket;
    this.#parser = createParser(true, request._options.maxHeaderSize ?? maxHeaderSize);
    socket._handle?.adopt?.();
    this.#stopListening = listen(socket, {
      data: (chunk: Buffer) => this.#received(chunk),
      end: () => this.#closed(),
      close: () => this.#closed(),
      error: (error: Failure) => this.#closed(error),
      timeout: () => {
        request.emit("timeout");
        if (!this.#response?.complete) this.#response?.emit("timeout");
      },
    });
    socket.resume();
  }

  #release(): void {
    this.#stopListening?.();
    this.#stopListening = undefined;
  }

  /** Closes the socket, unless it has been given back. */
  abandon(): void {
    if (!this.#stopListening) return;
    this.#release();
    this.#socket.on("error", () => {}).destroy();
    // After the request's own error, if it has one.
    if (!this.#response?.complete) setImmediate(() => this.#response?.destroy(connectionReset("aborted")));
  }

  #closed(error?: Failure): void {
    const response = this.#response;
    if (response && !response.complete && !error && this.#parser.endsAtClose()) response._complete();
    if (!response?.complete) this.#request.destroy(error);
    else this.abandon();
  }

  #received(chunk: Buffer): void {
    this.#parser.push(chunk);
    while (this.#stopListening && !this.#response?.complete) {
      let event: ReturnType<Parser["next"]>;
      try {
        event = this.#parser.next();
      } catch (error) {
        this.#request.destroy(error as Failure);
      }
      if (!event) return;
      if (event.kind === "head") this.#begin(event);
      else if (event.kind === "body") this.#response?._receive(event.data);
      else if (this.#response) this.#complete(this.#response, event.fields);
    }
  }

  #begin(head: Head): void {
    const request = this.#request;
    const response = new IncomingMessage(this.#socket)._begin(head, request._options.joinDuplicateHeaders);
    if (head.upgrade || request.method === "CONNECT") {
      this.#switchProtocols(response);
    } else if (head.status < 200 && head.status !== 101) {
      if (head.status === 100) request.emit("continue");
      const { statusCode, statusMessage, headers, rawHeaders, httpVersionMinor } = response;
      const version = { httpVersion: `1.${httpVersionMinor}`, httpVersionMajor: 1, httpVersionMinor };
      request.emit("information", { statusCode, statusMessage, ...version, headers, rawHeaders });
    } else {
      if (request.method === "HEAD") this.#parser.skipBody();
      this.#keepAlive = head.keepAlive && request.shouldKeepAlive;
      this.#response = request.res = Object.assign(response, { req: request });
      response.once("close", () => this.#finish());
      try {
        if (!request.emit("response", response)) response.resume();
      } catch (error) {
        request.destroy(); // Node would end here. We go on, so nothing may be left waiting.
        throw error;
      }
    }
  }

  #switchProtocols(response: IncomingMessage): void {
    const request = this.#request;
    const event = request.method === "CONNECT" ? "connect" : "upgrade";
    request.res = response;
    response._complete();
    if (request.listenerCount(event) > 0) {
      this.#release();
      this.#socket.setTimeout?.(0);
      this.#socket.emit("agentRemove");
      handOver(this.#socket);
      request.emit(event, response, this.#socket, Buffer.from(this.#parser.rest()));
    }
    request.destroy();
  }

  #complete(response: IncomingMessage, trailers: string[]): void {
    const hint = /^timeout=(\d+)/.exec(String(response.headers["keep-alive"]));
    Object.assign(this.#socket, { _idleLimit: hint ? Number(hint[1]) * 1000 - KEEP_ALIVE_MARGIN : undefined });
    // Ahead of the caller's listeners, so that a request that they make finds the socket free.
    response.prependOnceListener("end", () => this.#free());
    response._complete(trailers);
    this.#socket.resume();
  }

  #free(): void {
    if (!this.#stopListening || !this.#keepAlive || !this.#request.writableFinished || this.#parser.buffered() > 0)
      return;
    this.#release();
    if (!this.#socket.emit("free")) this.#socket.destroy();
  }

  /** The server may answer before the whole request is sent. */
  #finish(): void {
    const request = this.#request;
    if (request.writableFinished || !this.#stopListening || this.#response?.aborted) request.destroy();
    else {
      this.#socket.once("close", () => request.destroy());
      request.once("finish", () => {
        this.#free();
        request.destroy();
      });
    }
  }
}
