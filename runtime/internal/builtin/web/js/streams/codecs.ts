import type { Transform } from "node:stream";
import { TextDecoder, TextEncoder } from "../encoding.ts";
import { type Bytes, tag, typeError, viewOf } from "../idl.ts";
import { TransformStream } from "./transform.ts";

export class TextEncoderStream extends TransformStream {
  constructor() {
    const encoder = new TextEncoder();
    let half = ""; // of a surrogate pair
    super({
      transform(chunk: unknown, controller) {
        const text = half + chunk;
        half = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
        if (text !== half) controller.enqueue(encoder.encode(text.slice(0, text.length - half.length)));
      },
      flush: (controller) => half && controller.enqueue(encoder.encode(half)),
    });
  }

  get encoding(): string {
    return "utf-8";
  }
}

export class TextDecoderStream extends TransformStream {
  readonly #decoder: TextDecoder;

  constructor(...args: ConstructorParameters<typeof TextDecoder>) {
    const decoder = new TextDecoder(...args);
    const give = (text: string, controller: { enqueue(text: string): void }) => text && controller.enqueue(text);
    super({
      transform: (chunk: Bytes, controller) => give(decoder.decode(chunk, { stream: true }), controller),
      flush: (controller) => give(decoder.decode(), controller),
    });
    this.#decoder = decoder;
  }

  get encoding(): string {
    return this.#decoder.encoding;
  }
  get fatal(): boolean {
    return this.#decoder.fatal;
  }
  get ignoreBOM(): boolean {
    return this.#decoder.ignoreBOM;
  }
}

class ZlibStream extends TransformStream {
  constructor(makers: Record<string, string>, format: string) {
    if (!Object.hasOwn(makers, format))
      throw typeError("ERR_INVALID_ARG_VALUE", `The argument 'format' is invalid. Received '${format}'`);
    const codec: Transform = require("node:zlib")[makers[format]]();
    super({
      start(controller) {
        codec.on("data", (chunk) => controller.enqueue(new Uint8Array(chunk)));
        codec.on("error", (cause) => controller.error(new TypeError(cause.message, { cause })));
      },
      transform: (chunk: Bytes) => new Promise((resolve) => codec.write(viewOf(chunk, "chunk"), resolve)),
      flush: () => new Promise((resolve, reject) => codec.on("end", resolve).on("error", reject).end()),
      cancel: () => codec.destroy(),
    });
  }
}

export class CompressionStream extends ZlibStream {
  constructor(format: string) {
    super(
      {
        gzip: "createGzip",
        deflate: "createDeflate",
        "deflate-raw": "createDeflateRaw",
        brotli: "createBrotliCompress",
      },
      format,
    );
  }
}

export class DecompressionStream extends ZlibStream {
  constructor(format: string) {
    super(
      {
        gzip: "createGunzip",
        deflate: "createInflate",
        "deflate-raw": "createInflateRaw",
        brotli: "createBrotliDecompress",
      },
      format,
    );
  }
}

tag(TextEncoderStream, TextDecoderStream, CompressionStream, DecompressionStream);
