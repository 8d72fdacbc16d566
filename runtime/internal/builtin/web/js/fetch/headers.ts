import { type Inspector, inspect, tag } from "../idl.ts";
import { Pairs } from "../pairs.ts";

type Pair = [name: string, value: string];

export let freeze: (headers: Headers) => Headers;
export const isToken = (text: string): boolean => /^[\w!#$%&'*+.^`|~-]+$/.test(text);

function nameOf(name: unknown): string {
  if (!isToken(`${name}`)) throw new TypeError(`"${name}" is an invalid header name.`);
  return `${name}`.toLowerCase();
}

function checkedValue(value: unknown): string {
  const trimmed = `${value}`.replace(/^[\t\n\r ]+|[\t\n\r ]+$/g, "");
  // The value stays out of the message, because it is often a secret.
  if (/[\0\r\n\u0100-\uffff]/.test(trimmed))
    throw new TypeError("A header value may hold no line break, and only Latin-1 characters.");
  return trimmed;
}

export class Headers {
  readonly #pairs = new Pairs<string>();
  #sorted: Pair[] | undefined;
  #frozen = false;

  constructor(init: unknown = {}) {
    if (typeof init !== "object" || init === null)
      throw new TypeError("Headers are made from an object or a list of pairs.");
    for (const row of Symbol.iterator in init ? (init as Iterable<Iterable<unknown>>) : Object.entries(init)) {
      const pair = [...row];
      if (pair.length !== 2) throw new TypeError(`A header is a name and a value, not ${pair.length} items.`);
      this.append(pair[0], pair[1]);
    }
  }

  static {
    freeze = (headers) => {
      headers.#frozen = true;
      return headers;
    };
    Pairs.makeIterable(Headers.prototype, (headers) => headers.#list());
  }

  declare [Symbol.iterator]: () => Iterator<Pair>;

  #list(): Pair[] {
    this.#sorted ??= [...new Set(this.#pairs.list.map(([name]) => name))]
      .sort()
      .flatMap((name) =>
        (name === "set-cookie" ? this.getSetCookie() : [this.get(name) as string]).map((value): Pair => [name, value]),
      );
    return this.#sorted;
  }

  #changing(): Pairs<string> {
    if (this.#frozen) throw new TypeError("immutable");
    this.#sorted = undefined;
    return this.#pairs;
  }

  append(name: unknown, value: unknown): void {
    this.#changing().list.push([nameOf(name), checkedValue(value)]);
  }

  set(name: string, value: unknown): void {
    this.#changing().set(nameOf(name), checkedValue(value));
  }

  delete(name: string): void {
    this.#changing().delete(nameOf(name));
  }

  get(name: string): string | null {
    const values = this.#pairs.getAll(nameOf(name));
    return values.length > 0 ? values.join(nameOf(name) === "cookie" ? "; " : ", ") : null;
  }

  has(name: string): boolean {
    return this.get(name) !== null;
  }

  getSetCookie(): string[] {
    return this.#pairs.getAll("set-cookie");
  }

  [inspect](_depth: number, options: object, show: Inspector): string {
    return `Headers ${show(Object.fromEntries(this.#list()), options)}`;
  }
}

tag(Headers);
