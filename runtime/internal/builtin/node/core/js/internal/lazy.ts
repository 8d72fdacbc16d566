import type { Any } from "./types.ts";

/**
 * Gives target a property for each loader, which runs at the first read. It keeps rarely used files from being
 * compiled.
 */
export function withLazy<T extends object, Loaders extends Record<string, () => unknown>>(
  target: T,
  loaders: Loaders,
): T & { [Name in keyof Loaders]: ReturnType<Loaders[Name]> } {
  for (const name of Object.keys(loaders)) {
    const settle = (holder: object, value: unknown) => {
      Reflect.defineProperty(holder, name, { value, writable: true, enumerable: true, configurable: true });
      return value;
    };
    Object.defineProperty(target, name, {
      get: () => settle(target, loaders[name]()),
      set(value) {
        settle(this, value);
      },
      enumerable: true,
      configurable: true,
    });
  }
  return target as Any;
}

/** Loaders for the named members of what load gives. */
export const membersOf = (load: () => Any, names: string[]): Record<string, () => Any> =>
  Object.fromEntries(names.map((name) => [name, () => load()[name]]));
