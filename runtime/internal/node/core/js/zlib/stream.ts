import { nextTick } from "native:loop";
import { callable } from "../internal/callable.ts";
import type { Any, Callback } from "../internal/types.ts";
import { Transform } from "../stream/duplex.ts";
import { finished } from "../stream/finished.ts";
import { type Codec, type Opener, type Options, readAll } from "./codec.ts";

/** Written to a stream to flush it in its turn. */
const flushRequest = Buffer.alloc(0);

class ZlibBase extends Transform {
  declare bytesWritten: number;
  declare _open: () => Codec;
  declare _codec: Codec;
  declare _handle: { close(): void };
  declare _flushesEachWrite: boolean;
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
    self._handle = { close: () => self._codec.close() };
  });
}
