import { callable } from "../../../core/js/internal/callable.ts";
import type { Callback } from "../../../osio/js/checks.ts";
import { type Listener, Server as NetServer, type ServerOptions, serverArguments, startServer } from "../net/server.ts";
import type { Socket } from "../net/socket.ts";
import { Connection } from "./connection.ts";
import type { IncomingMessage } from "./incoming.ts";
import type { ServerResponse } from "./response.ts";

export interface HTTPOptions extends ServerOptions {
  IncomingMessage?: typeof IncomingMessage;
  ServerResponse?: typeof ServerResponse;
  maxHeaderSize?: number;
  joinDuplicateHeaders?: boolean;
  requireHostHeader?: boolean;
  keepAliveTimeout?: number;
  headersTimeout?: number;
  requestTimeout?: number;
}

class Serving extends NetServer {
  declare timeout: number;
  declare keepAliveTimeout: number;
  declare headersTimeout: number;
  declare requestTimeout: number;
  declare _http: HTTPOptions;
  declare _open: Set<Connection>;

  setTimeout(milliseconds: number, listener?: () => void): this {
    this.timeout = milliseconds;
    return listener ? this.on("timeout", listener) : this;
  }

  override close(callback?: Callback): this {
    this.closeIdleConnections();
    return NetServer.prototype.close.call(this, callback) as this;
  }

  closeIdleConnections(): void {
    for (const connection of this._open) if (connection.isIdle) connection.socket.destroy();
  }

  closeAllConnections(): void {
    for (const connection of this._open) connection.socket.destroy();
  }
}

/** Speaks HTTP on each socket that the server announces with event. */
export function serveHTTP(server: Serving, event: string, options: HTTPOptions, listener?: Listener): void {
  const {
    keepAliveTimeout = 5000,
    requestTimeout = 300_000,
    headersTimeout = Math.min(60_000, requestTimeout),
  } = options;
  Object.assign(server, {
    timeout: 0,
    keepAliveTimeout,
    requestTimeout,
    headersTimeout,
    _http: options,
    _open: new Set(),
  });
  server.on(event, (socket: Socket) => new Connection(server, socket));
  if (listener) server.on("request", listener as () => void);
}

export type Server = Serving;
export const Server = callable("Server", Serving, (server, ...args: [(HTTPOptions | Listener)?, Listener?]) => {
  const [options, listener] = serverArguments<HTTPOptions>(...args);
  startServer(server, { ...options, allowHalfOpen: true });
  serveHTTP(server, "connection", options, listener);
});
