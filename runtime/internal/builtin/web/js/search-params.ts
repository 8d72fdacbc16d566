import { escapeForm, parseForm } from "native:web/url";
import { type Inspector, inspect, tag, typeError, wellFormed } from "./idl.ts";
import { Pairs } from "./pairs.ts";

type Pair = [name: string, value: string];

/** Ties params to a URL's query: changed hears of each change, and the result takes in a new query. */
export let link: (params: URLSearchParams, changed: (query: string) => void) => (query: string) => void;

function pairsOf(init: unknown): Pair[] {
  if (typeof init !== "object" || init === null) return parseForm(`${init}`.replace(/^\?/, ""));
  const rows = Symbol.iterator in init ? [...(init as Iterable<Iterable<unknown>>)] : Object.entries(init);
  return rows.map((row) => {
    const pair = typeof row === "object" && row?.[Symbol.iterator] ? Array.from(row, wellFormed) : [];
    if (pair.length !== 2)
      throw typeError("ERR_INVALID_TUPLE", "Each query pair must be an iterable [name, value] tuple");
    return pair as Pair;
  });
}

export class URLSearchParams {
  readonly #pairs: Pairs<string>;
  #changed: ((query: string) => void) | undefined;

  constructor(init: unknown = "") {
    this.#pairs = new Pairs(pairsOf(init ?? ""));
  }

  static {
    link = (params, changed) => {
      params.#changed = changed;
      return (query) => {
        params.#pairs.list = pairsOf(query);
      };
    };
    Pairs.makeIterable(URLSearchParams.prototype, (params) => params.#pairs.list);
  }

  get size(): number {
    return this.#pairs.list.length;
  }

  get(name: string): string | null {
    return this.#pairs.get(wellFormed(name));
  }

  getAll(name: string): string[] {
    return this.#pairs.getAll(wellFormed(name));
  }

  has(name: string, value?: string): boolean {
    return value === undefined ? this.get(name) !== null : this.getAll(name).includes(wellFormed(value));
  }

  append(name: string, value: string): void {
    this.#pairs.list.push([wellFormed(name), wellFormed(value)]);
    this.#changed?.(this.toString());
  }

  set(name: string, value: string): void {
    this.#pairs.set(wellFormed(name), wellFormed(value));
    this.#changed?.(this.toString());
  }

  delete(name: string, value?: string): void {
    this.#pairs.delete(wellFormed(name), value === undefined ? value : wellFormed(value));
    this.#changed?.(this.toString());
  }

  sort(): void {
    this.#pairs.list.sort(([a], [b]) => (a < b ? -1 : +(a > b)));
    this.#changed?.(this.toString());
  }

  toString(): string {
    return this.#pairs.list.map(([name, value]) => `${escapeForm(name)}=${escapeForm(value)}`).join("&");
  }

  [inspect](_depth: number, options: object, show: Inspector): string {
    const shown = this.#pairs.list.map(([name, value]) => `${show(name, options)} => ${show(value, options)}`);
    return shown.length > 0 ? `URLSearchParams { ${shown.join(", ")} }` : "URLSearchParams {}";
  }
}

tag(URLSearchParams);
