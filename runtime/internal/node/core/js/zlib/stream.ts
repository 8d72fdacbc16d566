import { nextTick } from "native:loop";
import { callable } from "../internal/callable.ts";
import type { Any, Callback } from "../internal/types.ts";
import { Transform } from "../stream/duplex.ts";
import { finished } from "../stream/finished.ts";
import type { Codec, Opener, Options } from "./codec.ts";

/** Written to a stream to flush it in its turn. */
const flushRequest = Buffer.alloc(0);

class ZlibBase extends Transform {
  declare bytesWritten: number;
  declare _open: () => Codec;
  declare _codec: Codec;
  declare _flushesEachWrite: boolean;
  /** Goes on with output that was paused because the reader is behind. */
  declare _continue: (() => void) | undefined;

  _drain(callback: Callback): void {
    while (!this.destroyed) {
      let output: ArrayBuffer | null;
      try {
        output = this._codec.read();
      } catch (error) {
        return callback(error as Error);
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
    this._codec.close();
    callback(error);
  }

  flush(...args: [kind?: number | Callback, callback?: Callback]): void {
    const callback = args.find((argument) => typeof argument === "function");
    if (!this._writableState.ending) this.write(flushRequest, callback);
    else if (callback) nextTick(() => callback());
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
  });
}
