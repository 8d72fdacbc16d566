import { decoder, encode } from "native:web/text";
import { concat, isBytes, showAs, tag, viewOf, wrongType } from "./idl.ts";

type Options = { type?: string; lastModified?: number };

export let bytesOf: (blob: Blob) => Uint8Array<ArrayBuffer>;

export const textOf = (bytes: Uint8Array): string => decoder("utf-8", false, false)(bytes, false) as string;

/** A stream of bytes that are all there already. */
export function streamOf(bytes: Uint8Array): ReadableStream<Uint8Array> {
  return new ReadableStream({
    type: "bytes",
    start(controller) {
      if (bytes.length > 0) controller.enqueue(bytes.slice());
      controller.close();
    },
  });
}

export class Blob {
  readonly #bytes: Uint8Array<ArrayBuffer>;
  readonly #type: string;

  constructor(parts: Iterable<unknown> = [], options?: Options) {
    if (typeof parts !== "object" || !parts?.[Symbol.iterator]) throw wrongType("sources", "a sequence");
    this.#bytes = concat(
      Array.from(parts, (part) =>
        part instanceof Blob ? part.#bytes : viewOf(isBytes(part) ? part : encode(`${part}`)),
      ),
    );
    const type = `${options?.type ?? ""}`;
    this.#type = /^[ -~]*$/.test(type) ? type.toLowerCase() : "";
  }

  static {
    bytesOf = (blob) => blob.#bytes;
  }

  get size(): number {
    return this.#bytes.length;
  }
  get type(): string {
    return this.#type;
  }

  slice(start?: number, end?: number, type?: string): Blob {
    return new Blob([this.#bytes.subarray(start, end)], { type });
  }

  async bytes(): Promise<Uint8Array> {
    return this.#bytes.slice();
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return this.#bytes.slice().buffer;
  }

  async text(): Promise<string> {
    return textOf(this.#bytes);
  }

  stream(): ReadableStream<Uint8Array> {
    return streamOf(this.#bytes);
  }
}

export class File extends Blob {
  readonly #name: string;
  readonly #lastModified: number;

  constructor(parts: Iterable<unknown>, name: string, options?: Options) {
    super(parts, options);
    this.#name = `${name}`;
    this.#lastModified = Number(options?.lastModified ?? Date.now());
  }

  get name(): string {
    return this.#name;
  }
  get lastModified(): number {
    return this.#lastModified;
  }
}

tag(Blob, File);
showAs(Blob, ["size", "type"]);
showAs(File, ["size", "type", "name", "lastModified"]);
