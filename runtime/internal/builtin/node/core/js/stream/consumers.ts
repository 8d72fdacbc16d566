import { Buffer } from "../buffer/buffer.ts";
import type { Any } from "../internal/types.ts";

type Source = AsyncIterable<Any>;

export async function buffer(stream: Source): Promise<Buffer> {
  const parts: Uint8Array[] = [];
  for await (const chunk of stream) {
    if (ArrayBuffer.isView(chunk)) parts.push(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength));
    else parts.push(chunk instanceof ArrayBuffer ? new Uint8Array(chunk) : Buffer.from(String(chunk)));
  }
  return Buffer.concat(parts);
}

export const arrayBuffer = async (stream: Source) => (await buffer(stream)).buffer as ArrayBuffer;
export const bytes = async (stream: Source) => new Uint8Array(await arrayBuffer(stream));
export const blob = async (stream: Source) => new Blob([await bytes(stream)]);
export const text = async (stream: Source) => new TextDecoder().decode(await buffer(stream));
export const json = async (stream: Source): Promise<unknown> => JSON.parse(await text(stream));
