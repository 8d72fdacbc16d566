import { canonical } from "native:intl";

export type Locales = string | { toString(): string } | (string | object)[] | undefined;
export type Part = { type: string; value: string };

export function getCanonicalLocales(locales: Locales = []): string[] {
  const list = (Array.isArray(locales) ? locales : [locales]).map((locale) => {
    const spelled = canonical(`${locale}`);
    if (!spelled) throw new RangeError("Incorrect locale information provided");
    return spelled;
  });
  return [...new Set(list)];
}

export const localeOf = (locales: Locales): string => getCanonicalLocales(locales)[0] ?? "en-US";

/** Reads an option that is one of choices, and by default the first. */
export function choice<const T extends string | undefined>(
  options: object | undefined,
  name: string,
  ...choices: T[]
): T {
  const value = (options as Record<string, T> | undefined)?.[name] ?? choices[0];
  if (!choices.includes(value)) throw new RangeError(`Value ${value} out of range for Intl options property ${name}`);
  return value;
}

export const textOf = (parts: Part[]): string => parts.map((part) => part.value).join("");
export const literal = (value: string): Part => ({ type: "literal", value });

export abstract class Service<Options extends object> {
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
  }

  static supportedLocalesOf(locales: Locales): string[] {
    return getCanonicalLocales(locales);
  }

  resolvedOptions(): Options {
    return Object.fromEntries(Object.entries(this.#options).filter(([, value]) => value !== undefined)) as Options;
  }

  get [Symbol.toStringTag](): string {
    return `Intl.${this.constructor.name}`;
  }
}

/** Lets a class be called without new, as the oldest three of Intl may be. */
export function callable(Class: new (...args: never[]) => object): object {
  // Not a proxy, on which goja's instanceof throws.
  function Either(...args: never[]): object {
    return Reflect.construct(Class, args, new.target ?? Class);
  }
  Either.prototype = Class.prototype;
  return Object.setPrototypeOf(Object.defineProperty(Either, "name", { value: Class.name }), Class);
}

/** Remembers the last few things made, because the toLocale methods run in loops with the same arguments. */
export function recent<O, T>(make: (locales: Locales, options?: O) => T): (locales: Locales, options?: O) => T {
  const made = new Map<string, T>();
  return (locales, options) => {
    const key = locales === undefined && options === undefined ? "" : `${locales}:${JSON.stringify(options)}`;
    if (made.size > 32) made.clear();
    if (!made.has(key)) made.set(key, make(locales, options));
    return made.get(key) as T;
  };
}
