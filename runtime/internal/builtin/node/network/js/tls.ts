export { createServer, Server } from "./tls/server.ts";
export { checkServerIdentity, connect, createSecureContext, SecureContext, TLSSocket } from "./tls/socket.ts";

export const DEFAULT_MIN_VERSION = "TLSv1.2";
export const DEFAULT_MAX_VERSION = "TLSv1.3";
