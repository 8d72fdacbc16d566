import { parseMultipart } from "native:web/fetch";
import { Blob, File, textOf } from "../blob.ts";
import { tag, wellFormed } from "../idl.ts";
import { Pairs } from "../pairs.ts";

type Value = string | File;

function entryOf(value: unknown, filename?: string): Value {
  if (!(value instanceof Blob)) return wellFormed(value);
  if (value instanceof File && filename === undefined) return value;
  return new File([value], filename ?? "blob", value);
}

export class FormData {
  readonly #pairs = new Pairs<Value>();

  static {
    Pairs.makeIterable(FormData.prototype, (form) => form.#pairs.list);
  }

  declare [Symbol.iterator]: () => Iterator<[string, Value]>;

  append(name: string, value: unknown, filename?: string): void {
    this.#pairs.list.push([`${name}`, entryOf(value, filename)]);
  }

  set(name: string, value: unknown, filename?: string): void {
    this.#pairs.set(`${name}`, entryOf(value, filename));
  }

  get(name: string): Value | null {
    return this.#pairs.get(`${name}`);
  }

  getAll(name: string): Value[] {
    return this.#pairs.getAll(`${name}`);
  }

  has(name: string): boolean {
    return this.get(name) !== null;
  }

  delete(name: string): void {
    this.#pairs.delete(`${name}`);
  }
}

tag(FormData);

const withCRLF = (text: string): string => text.replace(/\r\n?|\n/g, "\r\n");
const quoted = (text: string): string => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;

/** Writes a form as multipart/form-data. */
export function encodeForm(form: FormData): Blob {
  const boundary = `----pikit-${crypto.randomUUID()}`;
  const parts = Array.from(form).flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(withCRLF(name))}`;
    if (typeof value === "string") return `${head}\r\n\r\n${withCRLF(value)}\r\n`;
    return [
      `${head}; filename=${quoted(value.name)}\r\nContent-Type: ${value.type || "application/octet-stream"}\r\n\r\n`,
      value,
      "\r\n",
    ];
  });
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}

export function decodeForm(bytes: Uint8Array, type: string): FormData {
  const form = new FormData();
  if (/^application\/x-www-form-urlencoded/i.test(type)) {
    for (const [name, value] of new URLSearchParams(textOf(bytes))) form.append(name, value);
    return form;
  }
  const unquoted = (text: string): string => text.replace(/%(22|0d|0a)/gi, decodeURIComponent);
  for (const [name, filename, partType, data] of parseMultipart(bytes, type)) {
    form.append(
      unquoted(name),
      filename === null ? textOf(new Uint8Array(data)) : new File([data], unquoted(filename), { type: partType }),
    );
  }
  return form;
}
