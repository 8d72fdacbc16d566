import { lookupLater, order } from "./lookup.ts";
import { bindAll, codes, defaultResolver, METHODS, Resolver as WithCallbacks } from "./resolver.ts";

class Resolver extends WithCallbacks {}

for (const name of METHODS) {
  Object.assign(Resolver.prototype, {
    [name](...args: unknown[]): Promise<unknown> {
      const { promise, resolve, reject } = Promise.withResolvers();
      const settle = (error: Error | null, records: unknown): void => (error ? reject(error) : resolve(records));
      Reflect.apply(Reflect.get(WithCallbacks.prototype, name), this, [...args, settle]);
      return promise;
    },
  });
}

export default { lookup: lookupLater, ...order, ...bindAll(defaultResolver, Resolver.prototype), Resolver, ...codes };
