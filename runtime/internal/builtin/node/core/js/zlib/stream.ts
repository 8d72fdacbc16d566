import { nextTick } from "native:loop";
import { callable } from "../internal/callable.ts";
import type { Any, Callback } from "../internal/types.ts";
import { Transform } from "../stream/duplex.ts";
import { finished } from "../stream/finished.ts";
import { type Codec, type Opener, type Options, readAll } from "./codec.ts";

/** Written to a stream to flush it in its turn. */
const flushRequest = Buffer.alloc(0);

const CHUNK_SIZE = 16 * 1024;

/**
 * Node's lowest entry, which is not documented, and which the pngjs package calls. It gives the room and the
 * input that are left.
 */
function blockingWriter(stream: ZlibBase) {
  let pending: Buffer | undefined;
  return (
    kind: number,
    input: Buffer,
    from: number,
    size: number,
    output: Buffer,
    at: number,
    room: number,
  ): number[] => {
    if (size > 0 || !pending) {
      const converted = ZlibBase.prototype._processChunk.call(stream, input.subarray(from, from + size), kind);
      pending = pending?.length ? Buffer.concat([pending, converted]) : converted;
    }
    const copied = pending.copy(output, at, 0, Math.min(room, pending.length));
    pending = pending.subarray(copied);
    return [room - copied, 0];
  };
}

class ZlibBase extends Transform {
  declare bytesWritten: number;
  declare _open: () => Codec;
  declare _codec: Codec;
  declare _handle: { close(): void; writeSync: ReturnType<typeof blockingWriter> };
  declare _flushesEachWrite: boolean;
  declare _chunkSize: number;
  declare _outOffset: number;
  /** Goes on with output that was paused because the reader is behind. */
  declare _continue: (() => void) | undefined;

  _drain(callback: Callback): void {
    while (!this.destroyed) {
      let output: ArrayBuffer | null;
      try {
        output = this._codec.read();
      } catch (error) {
        callback(error as Error);
        return;
      }
      if (!output) break;
      if (!this.push(Buffer.from(output))) {
        this._continue = () => this._drain(callback);
        return;
      }
    }
    nextTick(() => callback());
  }

  override _transform(chunk: Buffer, _encoding: string, callback: Callback): void {
    this.bytesWritten += chunk.length;
    this._codec.write(chunk);
    if (chunk === flushRequest || this._flushesEachWrite) this._codec.flush();
    this._drain(callback);
  }

  /** With a `_final` of its own, a Transform emits `finish` without waiting for its last output to be read. */
  override _final(callback: Callback): void {
    callback();
  }

  override _flush(callback: Callback): void {
    this._codec.end();
    this._drain(callback);
  }

  override _read(): void {
    const waiting = this._continue;
    this._continue = undefined;
    if (waiting) nextTick(waiting);
    else super._read();
  }

  override _destroy(error: Error | null, callback: Callback): void {
    this._handle.close();
    callback(error);
  }

  get _outBuffer(): Buffer {
    return Buffer.allocUnsafe(CHUNK_SIZE);
  }

  flush(...args: [kind?: number | Callback, callback?: Callback]): void {
    const callback = args.find((argument) => typeof argument === "function");
    if (!this._writableState.ending) this.write(flushRequest, callback);
    else if (callback) nextTick(() => callback());
  }

  /** Node's blocking entry, which is not documented. The minizlib package does all its work through it. */
  _processChunk(chunk: Buffer, kind: number): Buffer {
    this._codec.write(chunk);
    const parts = readAll(this._codec);
    if (kind === this._codec.finishKind) this._codec.end();
    else if (kind) this._codec.flush();
    return Buffer.concat([...parts, ...readAll(this._codec)]);
  }

  reset(): void {
    this._codec.close();
    this._codec = this._open();
  }

  close(callback?: Callback): void {
    if (callback) finished(this, callback);
    this.destroy();
  }
}

export function streamClass(name: string, open: Opener): Any {
  return callable(name, class extends ZlibBase {}, (self, given?: Options) => {
    const options = given ?? {};
    Transform.call(self, { ...options, flush: undefined, objectMode: false, encoding: undefined });
    self.bytesWritten = 0;
    self._flushesEachWrite = Boolean(options.flush);
    self._open = () => open(options);
    self._codec = self._open();
    self._handle = { close: () => self._codec.close(), writeSync: blockingWriter(self) };
    self._chunkSize = CHUNK_SIZE;
    self._outOffset = 0;
  });
}
