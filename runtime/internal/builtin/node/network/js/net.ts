import { withLazy } from "../../core/js/internal/lazy.ts";
import { checkInteger } from "../../osio/js/checks.ts";
import { isIP } from "./net/address.ts";

const sockets = (): typeof import("./net/socket.ts") => require("./net/socket.ts");
const servers = (): typeof import("./net/server.ts") => require("./net/server.ts");

const connect = (...args: unknown[]): unknown => sockets().connect(...args);

// Every connection to a name tries both families. These settings are kept only to be read back.
let autoSelect = true;
let attemptTimeout = 250;

// Many extensions want only isIP, which needs no streams.
export default withLazy(
  {
    isIP,
    isIPv4: (text: unknown): boolean => isIP(text) === 4,
    isIPv6: (text: unknown): boolean => isIP(text) === 6,
    connect,
    createConnection: connect,
    createServer: (options?: object, listener?: () => void): unknown => new (servers().Server)(options, listener),
    getDefaultAutoSelectFamily: (): boolean => autoSelect,
    getDefaultAutoSelectFamilyAttemptTimeout: (): number => attemptTimeout,
    setDefaultAutoSelectFamily(value: boolean): void {
      autoSelect = value;
    },
    setDefaultAutoSelectFamilyAttemptTimeout(value: number): void {
      attemptTimeout = Math.max(checkInteger(value, "value", 1), 10);
    },
  },
  {
    Socket: () => sockets().Socket,
    Stream: () => sockets().Socket,
    Server: () => servers().Server,
    BlockList: () => require("./net/address.ts").BlockList,
  },
);
