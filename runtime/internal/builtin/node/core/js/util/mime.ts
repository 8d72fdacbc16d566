// Media types, as the WHATWG MIME Sniffing standard parses and writes them.
import { coded } from "../internal/errors.ts";

const token = /^[!#$%&'*+\-.^`|~\w]+$/;
const quotable = /^[\t -~\x80-\xff]*$/;

function checked(given: unknown, pattern: RegExp, part: string): string {
  if (!pattern.test(`${given}`))
    throw coded("ERR_INVALID_MIME_SYNTAX", `The MIME syntax for a ${part} in "${given}" is invalid`, TypeError);
  return `${given}`;
}

export class MIMEParams {
  readonly #values = new Map<string, string>();

  get(name: string): string | null {
    return this.#values.get(name) ?? null;
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  set(name: string, value: string): void {
    this.#values.set(checked(name, token, "parameter name"), checked(value, quotable, "parameter value"));
  }

  delete(name: string): void {
    this.#values.delete(name);
  }

  keys(): Iterator<string> {
    return this.#values.keys();
  }

  values(): Iterator<string> {
    return this.#values.values();
  }

  entries(): Iterator<[string, string]> {
    return this.#values.entries();
  }

  [Symbol.iterator](): Iterator<[string, string]> {
    return this.entries();
  }

  toString(): string {
    return [...this]
      .map(([name, value]) => `${name}=${token.test(value) ? value : `"${value.replace(/["\\]/g, "\\$&")}"`}`)
      .join(";");
  }

  toJSON(): string {
    return this.toString();
  }
}

const parameter = /;[ \t\r\n]*([^;=]*)(?:=(?:"((?:\\[\s\S]?|[^"\\])*)"?[^;]*|([^;]*)))?/g;

export class MIMEType {
  #type = "";
  #subtype = "";
  readonly #params = new MIMEParams();

  constructor(input: unknown) {
    const text = `${input}`.trim();
    const [essence] = text.split(";", 1);
    const [type, ...subtype] = essence.trimEnd().split("/");
    this.type = type;
    this.subtype = subtype.join("/");
    for (const [, given, quoted, bare] of text.matchAll(parameter)) {
      const [name, value] = [
        given.toLowerCase(),
        quoted?.replace(/\\([\s\S])/g, "$1") ?? (bare?.trimEnd() || undefined),
      ];
      if (value !== undefined && token.test(name) && quotable.test(value) && !this.#params.has(name))
        this.#params.set(name, value);
    }
  }

  get type(): string {
    return this.#type;
  }

  set type(value: string) {
    this.#type = checked(value, token, "type").toLowerCase();
  }

  get subtype(): string {
    return this.#subtype;
  }

  set subtype(value: string) {
    this.#subtype = checked(value, token, "subtype").toLowerCase();
  }

  get essence(): string {
    return `${this.#type}/${this.#subtype}`;
  }

  get params(): MIMEParams {
    return this.#params;
  }

  toString(): string {
    return [this.essence, this.#params.toString()].filter(Boolean).join(";");
  }

  toJSON(): string {
    return this.toString();
  }
}
