import { withLazy } from "../../core/js/internal/lazy.ts";
import { lookup, order } from "./dns/lookup.ts";
import { bindAll, codes, defaultResolver, Resolver } from "./dns/resolver.ts";

export default withLazy(
  { lookup, ...order, ...bindAll(defaultResolver), Resolver, ...codes, ADDRCONFIG: 32, ALL: 16, V4MAPPED: 8 },
  { promises: () => require("node:dns/promises") },
);
