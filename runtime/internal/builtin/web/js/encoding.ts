import * as text from "native:web/text";
import { type Bytes, rangeError, showAs, tag, typeError, viewOf, wrongType } from "./idl.ts";

export class TextEncoder {
  get encoding(): string {
    return "utf-8";
  }

  encode(input: unknown = ""): Uint8Array<ArrayBuffer> {
    return new Uint8Array(text.encode(`${input}`));
  }

  encodeInto(source: string, destination: Uint8Array): { read: number; written: number } {
    if (typeof source !== "string") throw wrongType("src", "of type string");
    if (!(destination instanceof Uint8Array)) throw wrongType("dest", "an instance of Uint8Array");
    const [read, written] = text.encodeInto(source, destination);
    return { read, written };
  }
}

export class TextDecoder {
  readonly #encoding: string;
  readonly #fatal: boolean;
  readonly #ignoreBOM: boolean;
  readonly #decode: text.Decode;

  constructor(label: unknown = "utf-8", options?: { fatal?: boolean; ignoreBOM?: boolean }) {
    this.#encoding = text.encodingOf(`${label}`);
    if (!this.#encoding) throw rangeError("ERR_ENCODING_NOT_SUPPORTED", `The "${label}" encoding is not supported`);
    this.#fatal = !!options?.fatal;
    this.#ignoreBOM = !!options?.ignoreBOM;
    this.#decode = text.decoder(this.#encoding, this.#fatal, this.#ignoreBOM);
  }

  get encoding(): string {
    return this.#encoding;
  }
  get fatal(): boolean {
    return this.#fatal;
  }
  get ignoreBOM(): boolean {
    return this.#ignoreBOM;
  }

  decode(input: Bytes = new Uint8Array(), options?: { stream?: boolean }): string {
    const decoded = this.#decode(viewOf(input), !!options?.stream);
    if (decoded !== null) return decoded;
    throw typeError(
      "ERR_ENCODING_INVALID_ENCODED_DATA",
      `The encoded data was not valid for encoding ${this.#encoding}`,
    );
  }
}

function converted(result: string | null): string {
  if (result === null) throw new DOMException("Invalid character", "InvalidCharacterError");
  return result;
}

export const atob = (data: unknown): string => converted(text.fromBase64(`${data}`));
export const btoa = (data: unknown): string => converted(text.toBase64(`${data}`));

tag(TextEncoder, TextDecoder);
showAs(TextDecoder, ["encoding", "fatal", "ignoreBOM"]);
