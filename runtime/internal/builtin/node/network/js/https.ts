import { withLazy } from "../../core/js/internal/lazy.ts";
import type { ClientRequest } from "./http/client.ts";

const secure = (): typeof import("./http/secure.ts") => require("./http/secure.ts");

function request(...args: unknown[]): ClientRequest {
  const clients: typeof import("./http/client.ts") = require("./http/client.ts");
  const [options, listener] = clients.requestArguments(args);
  return new clients.ClientRequest({ ...options, _defaultAgent: https.globalAgent }, listener);
}

const https = withLazy(
  {
    request,
    get: (...args: unknown[]): unknown => request(...args).end(),
    createServer: (options?: object, listener?: () => void): unknown => new (secure().Server)(options, listener),
  },
  {
    Agent: () => secure().Agent,
    globalAgent: () => new (secure().Agent)(require("./http/agent.ts").GLOBAL_OPTIONS),
    Server: () => secure().Server,
  },
);

export default https;
