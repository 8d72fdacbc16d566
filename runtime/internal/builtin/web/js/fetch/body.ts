import { encode } from "native:web/text";
import { Blob, bytesOf, streamOf, textOf } from "../blob.ts";
import { concat, isBytes, viewOf } from "../idl.ts";
import type { Headers } from "./headers.ts";

type Stream = ReadableStream<Uint8Array>;
const forms = () => require("./form-data.ts") as typeof import("./form-data.ts");
const disturbed = Symbol.for("nodejs.stream.disturbed");

/** A body. One that is all there keeps its bytes, and gets a stream only if it is asked for one. */
export class Content {
  #stream: Stream | undefined;
  #taken = false;

  constructor(
    readonly bytes?: Uint8Array,
    stream?: Stream,
  ) {
    this.#stream = stream;
  }

  /** Converts what a caller gave as a body, and gives its media type too. */
  static of(body: unknown): [content: Content | null, type?: string] {
    if (body === undefined || body === null) return [null];
    if (isBytes(body)) return [new Content(viewOf(body).slice())];
    if (body instanceof Blob) return [new Content(bytesOf(body)), body.type];
    const kind = (body as { [Symbol.toStringTag]?: string })[Symbol.toStringTag];
    if (kind === "FormData") return Content.of(forms().encodeForm(body as never));
    if (kind === "ReadableStream") return [new Content(undefined, body as Stream).checked()];
    if (typeof body === "object" && Symbol.asyncIterator in body)
      return [new Content(undefined, ReadableStream.from(chunksOf(body as AsyncIterable<unknown>)))];
    return [
      new Content(viewOf(encode(`${body}`))),
      `${kind === "URLSearchParams" ? "application/x-www-form-urlencoded" : "text/plain"};charset=UTF-8`,
    ];
  }

  get used(): boolean {
    return this.#taken || !!(this.#stream as unknown as Record<symbol, boolean>)?.[disturbed];
  }

  get stream(): Stream {
    this.#stream ??= streamOf(this.#taken ? new Uint8Array() : (this.bytes as Uint8Array));
    return this.#stream;
  }

  checked(): this {
    if (this.used || this.#stream?.locked) throw new TypeError("Body is unusable: Body has already been read");
    return this;
  }

  /** Hands the body to a new owner. */
  take(): Content {
    this.checked().#taken = true;
    return new Content(this.bytes, this.bytes ? undefined : this.#stream);
  }

  clone(): Content {
    if (this.checked().bytes) return new Content(this.bytes);
    const [mine, other] = this.stream.tee();
    this.#stream = mine;
    return new Content(undefined, other);
  }

  async readAll(): Promise<Uint8Array<ArrayBuffer>> {
    const { bytes } = this.take();
    if (bytes) return bytes.slice();
    const [reader, chunks] = [this.stream.getReader(), [] as Uint8Array[]];
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      if (!(next.value instanceof Uint8Array)) throw new TypeError("Received non-Uint8Array chunk");
      chunks.push(next.value);
    }
    return concat(chunks);
  }
}

async function* chunksOf(items: AsyncIterable<unknown>): AsyncGenerator<Uint8Array> {
  for await (const item of items) yield viewOf(typeof item === "string" ? encode(item) : item, "chunk");
}

export let contentOf: (body: Body) => Content | null;

/** What Request and Response have in common. */
export class Body {
  readonly #content: Content | null;
  readonly #headers: Headers;

  constructor(headers: Headers, content: Content | null, type?: string) {
    if (type && !headers.has("content-type")) headers.set("content-type", type);
    this.#headers = headers;
    this.#content = content;
  }

  static {
    contentOf = (body) => body.#content;
  }

  get headers(): Headers {
    return this.#headers;
  }
  get body(): Stream | null {
    return this.#content?.stream ?? null;
  }
  get bodyUsed(): boolean {
    return this.#content?.used ?? false;
  }

  async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    return this.#content?.readAll() ?? new Uint8Array();
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await this.bytes()).buffer;
  }

  async text(): Promise<string> {
    return textOf(await this.bytes());
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }

  async blob(): Promise<Blob> {
    return new Blob([await this.bytes()], { type: this.#headers.get("content-type")?.replace(/;\s+/g, ";") });
  }

  async formData(): Promise<object> {
    return forms().decodeForm(await this.bytes(), this.#headers.get("content-type") ?? "");
  }
}
