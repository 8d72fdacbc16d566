import * as native from "native:dns";
import { type Callback, checkFunction, checkString, invalidValue } from "../../../osio/js/checks.ts";
import { isIP, toFamily } from "../net/address.ts";

interface LookupOptions {
  family?: number | string;
  all?: boolean;
  order?: string;
  verbatim?: boolean;
}

const ORDERS = ["verbatim", "ipv4first", "ipv6first"];
let defaultOrder = "verbatim";

export const order = {
  getDefaultResultOrder: (): string => defaultOrder,
  setDefaultResultOrder(value: string): void {
    if (!ORDERS.includes(value)) throw invalidValue("dnsOrder", value);
    defaultOrder = value;
  },
};

export function lookup(hostname: unknown, ...rest: unknown[]): void {
  const host = checkString(hostname, "hostname");
  const callback = checkFunction(rest.pop() as Callback, "callback");
  const options: LookupOptions = typeof rest[0] === "object" ? (rest[0] ?? {}) : { family: rest[0] as number };
  if (options.family && !toFamily(options.family))
    throw invalidValue("family", options.family, "must be one of: 0, 4, 6");
  const direction = [0, 1, -1][
    ORDERS.indexOf(options.order ?? (options.verbatim === false ? "ipv4first" : defaultOrder))
  ];
  const answer = (error: Error | null, addresses: string[] = []): void => {
    const found = addresses
      .map((address) => ({ address, family: isIP(address) }))
      .sort((a, b) => (a.family - b.family) * direction);
    if (error) callback(error);
    else if (options.all) callback(null, found);
    else callback(null, found[0].address, found[0].family);
  };
  if (isIP(host)) process.nextTick(answer, null, [host]);
  else native.lookup(host, toFamily(options.family), answer);
}

export function lookupLater(hostname: unknown, options?: unknown): Promise<unknown> {
  const { promise, resolve, reject } = Promise.withResolvers();
  lookup(hostname, options, (error: Error | null, address: unknown, family?: number) =>
    error ? reject(error) : resolve(family ? { address, family } : address),
  );
  return promise;
}

Object.defineProperty(lookup, Symbol.for("nodejs.util.promisify.custom"), { value: lookupLater });
