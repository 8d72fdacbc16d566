import { callable } from "../../../core/js/internal/callable.ts";
import { coded } from "../../../osio/js/checks.ts";
import { type Listener, Server as NetServer, serverArguments, startServer } from "../net/server.ts";
import type { Socket } from "../net/socket.ts";
import { SecureContext, type TLSOptions, TLSSocket } from "./socket.ts";

const HANDSHAKE_TIMEOUT = 120_000;

class Securing extends NetServer {
  declare _secureContext: SecureContext;

  setSecureContext(options: TLSOptions): void {
    this._secureContext = options.secureContext ?? new SecureContext(options);
  }
}

export function startSecureServer(server: Securing, options: TLSOptions): void {
  startServer(server, options);
  server.setSecureContext(options);
  server.on("connection", (raw: Socket) => {
    const socket = new TLSSocket(raw, {
      ...options,
      signal: undefined,
      isServer: true,
      secureContext: server._secureContext,
    });
    const failed = (error: Error): unknown => server.emit("tlsClientError", error, socket);
    const timer = setTimeout(
      () => socket.destroy(coded("ERR_TLS_HANDSHAKE_TIMEOUT", "TLS handshake timeout")),
      options.handshakeTimeout ?? HANDSHAKE_TIMEOUT,
    );
    socket.server = server;
    socket.on("error", failed).once("close", () => clearTimeout(timer));
    socket.once("secure", () => {
      clearTimeout(timer);
      server.emit("secureConnection", socket.off("error", failed));
    });
  });
}

export const Server = callable("Server", Securing, (server, ...args: [(TLSOptions | Listener)?, Listener?]) => {
  const [options, listener] = serverArguments<TLSOptions>(...args);
  startSecureServer(server, options);
  if (listener) server.on("secureConnection", listener as () => void);
});

export const createServer = (options?: TLSOptions | Listener, listener?: Listener): Securing =>
  new Server(options, listener);
