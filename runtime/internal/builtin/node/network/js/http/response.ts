import { callable } from "../../../core/js/internal/callable.ts";
import { coded } from "../../../osio/js/checks.ts";
import type { Done } from "../../../osio/js/stream.ts";
import type { Socket } from "../net/socket.ts";
import type { IncomingMessage } from "./incoming.ts";
import { fieldLines, type GivenHeaders, OutgoingMessage, startMessage, toPairs } from "./outgoing.ts";
import { STATUS_CODES, validateHeaderValue } from "./protocol.ts";

class Response extends OutgoingMessage {
  declare req: IncomingMessage;
  declare statusCode: number;
  declare statusMessage?: string;
  /** Set while the client holds back its body until it is told to continue. */
  declare _owesContinue?: boolean;

  assignSocket(socket: Socket): void {
    this.socket = socket;
    this.emit("socket", socket);
    this._flush();
  }

  detachSocket(): void {
    this.socket = null;
  }

  writeHead(status: number, reason?: string | GivenHeaders, given?: GivenHeaders): this {
    this._checkUnsent("write");
    const code = status | 0;
    if (code < 100 || code > 999)
      throw coded("ERR_HTTP_INVALID_STATUS_CODE", `Invalid status code: ${status}`, RangeError);
    this.statusCode = code;
    this.statusMessage = typeof reason === "string" ? reason : this.statusMessage || STATUS_CODES[code] || "unknown";
    validateHeaderValue("statusMessage", this.statusMessage);
    const pairs = toPairs((typeof reason === "string" ? given : (reason ?? given)) ?? {});
    const replaced = new Set<string>();
    for (const [name, value] of pairs) {
      const key = String(name).toLowerCase();
      if (replaced.has(key)) this.appendHeader(name, value);
      else this.setHeader(name, value);
      replaced.add(key);
    }
    if (code === 204 || code === 304 || code < 200) this._hasBody = false;
    if (this._owesContinue) this.shouldKeepAlive = false;
    this._storeHeader(`HTTP/1.1 ${code} ${this.statusMessage}`);
    return this;
  }

  override _implicitHeader(): void {
    this.writeHead(this.statusCode);
  }

  _inform(status: number, headers: GivenHeaders, callback?: () => void): void {
    this.socket?.write(
      `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${fieldLines(toPairs(headers))}\r\n`,
      "latin1",
      callback,
    );
  }

  writeContinue(callback?: () => void): void {
    this._owesContinue = false;
    this._inform(100, {}, callback);
  }

  writeProcessing(callback?: () => void): void {
    this._inform(102, {}, callback);
  }

  writeEarlyHints({ link, ...others }: Record<string, string | string[]>, callback?: () => void): void {
    if (link?.length) this._inform(103, { Link: [link].flat().join(", "), ...others }, callback);
  }

  override _destroy(error: Error | null, done: Done): void {
    this.socket?.destroy(error ?? undefined);
    done();
  }
}

export type ServerResponse = Response;
export const ServerResponse = callable("ServerResponse", Response, (response, request: IncomingMessage) => {
  startMessage(response);
  Object.assign(response, { req: request, statusCode: 200, sendDate: true, _hasBody: request.method !== "HEAD" });
  response.useChunkedEncodingByDefault = request.httpVersionMinor !== 0;
});
