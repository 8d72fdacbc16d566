export { CompressionStream, DecompressionStream, TextDecoderStream, TextEncoderStream } from "../streams/codecs.ts";
export { ByteLengthQueuingStrategy, CountQueuingStrategy } from "../streams/queue.ts";
export { ReadableStream, ReadableStreamBYOBReader, ReadableStreamDefaultReader } from "../streams/readable.ts";
export { ReadableByteStreamController, ReadableStreamDefaultController } from "../streams/source.ts";
export { TransformStream, TransformStreamDefaultController } from "../streams/transform.ts";
export { WritableStream, WritableStreamDefaultController, WritableStreamDefaultWriter } from "../streams/writable.ts";
