import { query } from "native:dns";
import {
  type Callback,
  checkFunction,
  checkString,
  coded,
  invalidType,
  invalidValue,
} from "../../../osio/js/checks.ts";
import { isIP } from "../net/address.ts";

const KINDS: Record<string, string> = {
  resolve4: "A",
  resolve6: "Aaaa",
  resolveCname: "Cname",
  resolveMx: "Mx",
  resolveNs: "Ns",
  resolveSrv: "Srv",
  resolveTxt: "Txt",
  reverse: "Reverse",
};

/** The methods that ask a question. */
export const METHODS = ["resolve", ...Object.keys(KINDS)];

export const codes = Object.fromEntries(
  ["NODATA", "SERVFAIL", "NOTFOUND", "REFUSED", "BADNAME", "CONNREFUSED", "TIMEOUT", "CANCELLED"].map((name) => [
    name,
    `E${name}`,
  ]),
);

function withPort(server: string): string {
  if (isIP(server)) return isIP(server) === 6 ? `[${server}]:53` : `${server}:53`;
  if (isIP(/^\[?(.*?)\]?:\d+$/.exec(server)?.[1])) return server;
  throw coded("ERR_INVALID_IP_ADDRESS", `Invalid IP address: ${server}`, TypeError);
}

export class Resolver {
  #servers: string[] = [];
  #pending = new Set<() => void>();

  /** The list is empty while the system's servers are in use. */
  getServers(): string[] {
    return [...this.#servers];
  }

  setServers(servers: string[]): void {
    if (!Array.isArray(servers)) throw invalidType("servers", "Array", servers);
    servers.forEach(withPort);
    this.#servers = [...servers];
  }

  cancel(): void {
    for (const cancel of this.#pending) cancel();
  }

  resolve(name: unknown, ...rest: unknown[]): void {
    const type = typeof rest[0] === "string" ? rest[0] : "A";
    const kind = Object.values(KINDS).find((each) => each.toUpperCase() === type);
    if (!kind) throw invalidValue("rrtype", type);
    this._ask(kind, name, rest.slice(-1));
  }

  _ask(kind: string, name: unknown, rest: unknown[]): void {
    const callback = checkFunction(rest.pop() as Callback, "callback");
    const withTTL = (rest[0] as { ttl?: boolean } | undefined)?.ttl;
    const cancel = query(kind, checkString(name, "name"), this.#servers.map(withPort), (error, records) => {
      this.#pending.delete(cancel);
      if (error) callback(error);
      else callback(null, withTTL ? records.map((address) => ({ address, ttl: 0 })) : records);
    });
    this.#pending.add(cancel);
  }
}

for (const [method, kind] of Object.entries(KINDS)) {
  Object.assign(Resolver.prototype, {
    [method](this: Resolver, name: unknown, ...rest: unknown[]): void {
      this._ask(kind, name, rest);
    },
  });
}

export const defaultResolver = new Resolver();

export const bindAll = (resolver: Resolver, methods: object = resolver): Record<string, unknown> =>
  Object.fromEntries(
    [...METHODS, "getServers", "setServers"].map((name) => [name, Reflect.get(methods, name).bind(resolver)]),
  );
