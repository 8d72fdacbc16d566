declare module "native:core/zlib" {
  /** "auto", for decoding only, is gzip or deflate. */
  export type Format = "gzip" | "deflate" | "raw" | "brotli" | "zstd" | "auto";

  /** Each call gives the output that is ready. */
  export interface Encoder {
    write(data: Uint8Array): ArrayBuffer;
    flush(): ArrayBuffer;
    finish(): ArrayBuffer;
  }

  /** After write or end, read until it gives null. */
  export interface Decoder {
    write(data: Uint8Array): void;
    end(): void;
    read(): ArrayBuffer | null;
    close(): void;
  }

  export function crc32(sum: number, data: Uint8Array): number;
  export function newEncoder(format: Format, level: number, dictionary: Uint8Array | undefined): Encoder;
  export function newDecoder(format: Format, dictionary: Uint8Array | undefined): Decoder;
}
