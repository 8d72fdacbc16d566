import dns from "node:dns";
import promises from "node:dns/promises";

export default async ({ log }) => {
  // The Go test runs this server on the loopback address.
  const servers = [process.env.PARITY_DNS];
  const resolver = new promises.Resolver();
  resolver.setServers(servers);
  log("servers", String(resolver.getServers()) === String(servers));
  for (const method of ["resolve", "resolve4", "resolve6", "resolveMx", "resolveNs", "resolveSrv", "resolveTxt"]) {
    log(method, await resolver[method]("known.test"));
  }
  log("by type", await resolver.resolve("known.test", "AAAA"));
  await resolver.resolve4("unknown.test").catch((error) => log("unknown", error.message, { ...error }));

  const withCallbacks = new dns.Resolver();
  withCallbacks.setServers(servers);
  log(
    "callback",
    await new Promise((resolve) => withCallbacks.resolveTxt("known.test", (...results) => resolve(results))),
  );
  log("same module", dns.promises === promises, dns.NOTFOUND);
};
