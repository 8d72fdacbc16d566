import { crc32, type Format } from "native:core/zlib";
import { immediate } from "native:loop";
import { bytesOf } from "./internal/data.ts";
import { checkInteger, checkType } from "./internal/errors.ts";
import { withLazy } from "./internal/lazy.ts";
import type { Any, Callback } from "./internal/types.ts";
import { convert, decoder, encoder, type Opener, type Options } from "./zlib/codec.ts";
import { codes, constants } from "./zlib/constants.ts";

const zlib: Any = {
  constants,
  codes,
  crc32(data: unknown, sum = 0): number {
    checkInteger(sum, "value", 0, 2 ** 32 - 1);
    return crc32(sum, bytesOf(data, "data"));
  },
};

/** Adds, for "gzip", the functions gzip, gzipSync and createGzip and the class Gzip. */
function offer(name: string, make: typeof encoder, format: Format): void {
  const className = name[0].toUpperCase() + name.slice(1);
  const open: Opener = (options) => make(format, options);
  zlib[`${name}Sync`] = (data: unknown, options?: Options) => convert(open, bytesOf(data, "buffer"), options ?? {});
  zlib[name] = (data: unknown, ...rest: Any[]) => {
    const [options, callback]: [Options | undefined, Callback] =
      typeof rest[0] === "function" ? [{}, rest[0]] : [rest[0], rest[1]];
    checkType(callback, "callback", "function");
    const input = bytesOf(data, "buffer");
    immediate(() => {
      let output: Buffer;
      try {
        output = convert(open, input, options ?? {});
      } catch (error) {
        return callback(error as Error);
      }
      callback(null, output);
    });
  };
  zlib[`create${className}`] = (options?: Options) => new zlib[className](options);
  withLazy(zlib, { [className]: () => require("./zlib/stream.ts").streamClass(className, open) });
}

offer("gzip", encoder, "gzip");
offer("gunzip", decoder, "gzip");
offer("deflate", encoder, "deflate");
offer("inflate", decoder, "deflate");
offer("deflateRaw", encoder, "raw");
offer("inflateRaw", decoder, "raw");
offer("brotliCompress", encoder, "brotli");
offer("brotliDecompress", decoder, "brotli");
offer("zstdCompress", encoder, "zstd");
offer("zstdDecompress", decoder, "zstd");
offer("unzip", decoder, "auto");

// Older packages read the constants off the module.
for (const name of Object.keys(constants))
  if (name.startsWith("Z_")) Object.defineProperty(zlib, name, { value: constants[name] });

export default zlib;
