declare module "native:web/host" {
  export const windows: boolean;
  export const processors: number;
  /** When the engine first read the clock, in milliseconds since 1970. */
  export const timeOrigin: number;
  export function now(): number;
  export function fillRandom(bytes: Uint8Array): void;
}

/** Each function gives null for input that it refuses. */
declare module "native:web/text" {
  export type Decode = (input: Uint8Array, more: boolean) => string | null;
  export function encode(text: string): ArrayBuffer;
  export function encodeInto(text: string, destination: Uint8Array): [read: number, written: number];
  /** The standard name for a label, or "". */
  export function encodingOf(label: string): string;
  export function decoder(encoding: string, fatal: boolean, keepBOM: boolean): Decode;
  export function fromBase64(text: string): string | null;
  export function toBase64(text: string): string | null;
}

declare module "native:web/url" {
  export type Parts = Record<
    "href" | "protocol" | "username" | "password" | "host" | "hostname" | "port" | "pathname" | "search" | "hash",
    string
  >;
  export function parse(input: string): Parts | null;
  export function resolve(input: string, base: string): Parts | null;
  export function change(href: string, part: string, value: string): Parts;
  export function parseForm(query: string): [name: string, value: string][];
  export function escapeForm(text: string): string;
  export function toUnicode(domain: string): string;
}

declare module "native:web/fetch" {
  export type Head = { status: number; statusText: string; headers: [name: string, value: string][] };
  export type Exchange = {
    head(): Promise<Head>;
    /** Gives undefined at the end of the body. */
    read(): Promise<ArrayBuffer | undefined>;
    /** Gives false once the server wants no more. */
    write(chunk: Uint8Array): Promise<boolean>;
    end(): void;
    cancel(): void;
  };
  /** A streamed body is given by write and end. */
  export function send(method: string, url: string, headers: string[][], body: Uint8Array, streamed: boolean): Exchange;
  export function parseMultipart(
    body: Uint8Array,
    contentType: string,
  ): [name: string, filename: string | null, type: string, data: ArrayBuffer][];
}

declare module "native:web/socket" {
  export type Closing = { code: number; reason: string };
  export type Connection = {
    /** Gives the protocol. Only cancel may be called before then. */
    opened: Promise<string>;
    read(): Promise<string | ArrayBuffer | Closing>;
    send(data: Uint8Array, isText: boolean): Promise<void>;
    close(code: number, reason: string): Promise<void>;
    cancel(): void;
  };
  export function connect(url: string, protocols: string[], headers: string[][]): Connection;
}

/** A secret key is its bytes, a public key is SPKI and a private key is PKCS #8. Sizes are in bytes. */
declare module "native:web/subtle" {
  type B = Uint8Array;
  export function digest(hash: string, data: B): ArrayBuffer;
  export function hmac(hash: string, key: B, data: B): ArrayBuffer;
  export function equal(a: B, b: B): boolean;
  export function pbkdf2(hash: string, key: B, salt: B, iterations: number, size: number): ArrayBuffer;
  export function hkdf(hash: string, key: B, salt: B, info: B, size: number): ArrayBuffer;
  export function aes(mode: string, encrypt: boolean, key: B, iv: B, data: B, extra: B, tagSize: number): ArrayBuffer;
  /** kind is RSA or the name of a curve. */
  export function generate(kind: string, bits: number): ArrayBuffer;
  export function publicOf(privateKey: B): ArrayBuffer;
  export function toJWK(key: B, isPrivate: boolean): Record<string, string>;
  export function fromJWK(jwk: Record<string, string>): ArrayBuffer;
  /** An RSA key uses PSS unless saltSize is negative. */
  export function sign(hash: string, saltSize: number, privateKey: B, data: B): ArrayBuffer;
  export function verify(hash: string, saltSize: number, publicKey: B, data: B, signature: B): boolean;
  export function oaep(hash: string, encrypt: boolean, key: B, data: B, label: B): ArrayBuffer;
  export function agree(privateKey: B, publicKey: B): ArrayBuffer;
}
