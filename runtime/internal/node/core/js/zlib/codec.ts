// One interface over Go's encoders and decoders.
import * as native from "native:core/zlib";
import { kMaxLength } from "../buffer/buffer.ts";
import { bytesOf } from "../internal/data.ts";
import { checkInteger, coded } from "../internal/errors.ts";
import type { Any } from "../internal/types.ts";
import { constants } from "./constants.ts";

export interface Options {
  level?: number;
  params?: Record<number, number>;
  dictionary?: unknown;
  flush?: number;
  finishFlush?: number;
  maxOutputLength?: number;
}

export interface Codec extends native.Decoder {
  flush(): void;
}

export type Opener = (options: Options) => Codec;

const dictionaryOf = ({ dictionary }: Options) => (dictionary === undefined ? undefined : bytesOf(dictionary, "options.dictionary"));

/** Whether the caller has said that the data need not reach its proper end. */
const endsEarly = (format: native.Format, { finishFlush }: Options) =>
  finishFlush !== undefined && finishFlush !== (format === "brotli" ? constants.BROTLI_OPERATION_FINISH : constants.Z_FINISH);

export function encoder(format: native.Format, options: Options): Codec {
  const isBrotli = format === "brotli";
  const level = isBrotli ? (options.params?.[constants.BROTLI_PARAM_QUALITY] ?? constants.BROTLI_DEFAULT_QUALITY) : (options.level ?? -1);
  checkInteger(level, "options.level", isBrotli ? 0 : -1, isBrotli ? constants.BROTLI_MAX_QUALITY : constants.Z_MAX_LEVEL);
  const inner = native.newEncoder(format, level, dictionaryOf(options));
  const ready: ArrayBuffer[] = [];
  const keep = (output: ArrayBuffer) => void (output.byteLength > 0 && ready.push(output));
  return {
    write: (data) => keep(inner.write(data)),
    flush: () => keep(inner.flush()),
    end: () => keep(endsEarly(format, options) ? inner.flush() : inner.finish()),
    read: () => ready.shift() ?? null,
    close: () => void ready.splice(0),
  };
}

export function decoder(format: native.Format, options: Options): Codec {
  const { write, end, read, close } = native.newDecoder(format, dictionaryOf(options));
  return {
    write,
    end,
    close,
    flush() {}, // a decoder holds nothing back that it could give
    read() {
      try {
        return read();
      } catch (error: Any) {
        if (error.code === "Z_BUF_ERROR" && endsEarly(format, options)) return null;
        throw Object.assign(error, { errno: constants[error.code] });
      }
    },
  };
}

export function convert(open: Opener, input: Uint8Array, options: Options): Buffer {
  const limit = options.maxOutputLength ?? kMaxLength;
  const codec = open(options);
  const parts: Uint8Array[] = [];
  let length = 0;
  const collect = () => {
    for (let part = codec.read(); part; part = codec.read()) {
      length += part.byteLength;
      if (length > limit) throw coded("ERR_BUFFER_TOO_LARGE", `Cannot create a Buffer larger than ${limit} bytes`, RangeError);
      parts.push(new Uint8Array(part));
    }
  };
  try {
    codec.write(input);
    collect();
    codec.end();
    collect();
  } finally {
    codec.close();
  }
  return Buffer.concat(parts);
}
