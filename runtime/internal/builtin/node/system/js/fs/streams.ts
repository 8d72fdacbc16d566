import { finished, Readable, Writable } from "node:stream";
import { callable } from "../../../core/js/internal/callable.ts";
import { type Callback, checkInteger, checkPath, type Failure, onAbort, outOfRange } from "../../../osio/js/checks.ts";
import { type Options, toDescriptor, toOptions } from "./arguments.ts";
import type { FileHandle } from "./handle.ts";
import { pathOperations } from "./paths.ts";
import { runLater, type Steps, sys, wait } from "./steps.ts";

interface StreamOptions extends Options {
  flags?: string | number;
  fd?: number | FileHandle | null;
  autoClose?: boolean;
  start?: number;
  end?: number;
  highWaterMark?: number;
}

type Done = (error?: Error | null) => void;

/** Checks all before the stream exists, since one that exists goes on to open its file. */
function checked(path: unknown, given: unknown): StreamOptions {
  const options = toOptions<StreamOptions>(given);
  const { fd, start = 0, end = Number.POSITIVE_INFINITY } = options;
  if (fd === undefined || fd === null) checkPath(path);
  else if (typeof fd !== "object") toDescriptor(fd);
  if (end !== Number.POSITIVE_INFINITY) checkInteger(end, "end");
  if (checkInteger(start, "start") > end) throw outOfRange("start", `<= "end" (here: ${end})`, start);
  return options;
}

/** The file under a stream. It does one thing at a time, so it never closes under a read or write. */
class Source {
  position: number;
  #stream: ReadStream | WriteStream;
  #options: StreamOptions;
  #busy = false;
  #whenIdle?: () => void;

  constructor(stream: ReadStream | WriteStream, path: unknown, options: StreamOptions, defaultFlags: string) {
    this.#stream = stream;
    this.#options = options;
    this.position = options.start ?? -1;
    const { fd } = options;
    if (fd === undefined || fd === null) {
      Object.assign(stream, { fd: null, path: path instanceof Uint8Array ? path : checkPath(path) });
      Object.assign(stream, { flags: options.flags ?? defaultFlags, mode: options.mode ?? 0o666 });
    } else if (typeof fd === "object") {
      stream.fd = fd.fd;
      fd.once("close", () => stream.destroy());
    } else {
      stream.fd = fd;
    }
    stream.start = options.start;
    if (options.signal)
      stream.once(
        "close",
        onAbort(options.signal, (error) => stream.destroy(error)),
      );
  }

  open(done: Done): void {
    const stream = this.#stream;
    const opened = (error: Failure | null, fd?: number): void => {
      if (!error) stream.fd = fd as number;
      done(error);
      if (error) return;
      stream.emit("open", fd);
      stream.emit("ready");
    };
    if (stream.fd === null && !this.#options.signal?.aborted)
      runLater(pathOperations.open(stream.path, stream.flags, stream.mode), opened);
    else done();
  }

  use<T>(steps: Steps<T>, done: (error: Failure | null, result?: T) => void): void {
    this.#busy = true;
    runLater(steps, (error, result) => {
      this.#busy = false;
      done(error, result);
      if (!this.#busy) this.#whenIdle?.();
    });
  }

  advance(count: number): void {
    if (this.position >= 0) this.position += count;
  }

  close(cause: Error | null, done: Done): void {
    if (this.#busy) this.#whenIdle = () => this.close(cause, done);
    else runLater(this.#release(), (error) => done(cause ?? error));
  }

  *#release(): Steps {
    const { fd } = this.#stream;
    const { fd: given, flush } = this.#options;
    if (fd === null) return;
    this.#stream.fd = null;
    try {
      if (flush) yield* sys("fsync", fd);
    } finally {
      yield* typeof given === "object" && given ? wait(given.close()) : sys("close", fd);
    }
  }
}

class Reading extends Readable {
  declare fd: number | null;
  declare path?: string;
  declare flags?: string | number;
  declare mode?: string | number;
  declare start?: number;
  declare end: number;
  declare bytesRead: number;
  declare _source: Source;

  get pending(): boolean {
    return this.fd === null;
  }

  _construct(done: Done): void {
    this._source.open(done);
  }

  _read(size: number): void {
    const length = Math.min(size, this.end + 1 - (this.start ?? 0) - this.bytesRead);
    if (length <= 0) {
      this.push(null);
      return;
    }
    this._source.use(sys("read", this.fd as number, length, this._source.position), (error, bytes) => {
      if (!bytes) this.destroy(error as Error);
      else if (!this.destroyed) {
        this.bytesRead += bytes.byteLength;
        this._source.advance(bytes.byteLength);
        this.push(bytes.byteLength > 0 ? Buffer.from(bytes) : null);
      }
    });
  }

  _destroy(cause: Error | null, done: Done): void {
    this._source.close(cause, done);
  }

  close(callback?: Callback): void {
    if (typeof callback === "function") finished(this, callback);
    this.destroy();
  }
}

class Writing extends Writable {
  declare fd: number | null;
  declare path?: string;
  declare flags?: string | number;
  declare mode?: string | number;
  declare start?: number;
  declare bytesWritten: number;
  declare _source: Source;

  get pending(): boolean {
    return this.fd === null;
  }

  _construct(done: Done): void {
    this._source.open(done);
  }

  _write(chunk: Buffer, _: unknown, done: Done): void {
    this._source.use(sys("write", this.fd as number, chunk, this._source.position), (error, count = 0) => {
      this.bytesWritten += count;
      this._source.advance(count);
      done(error);
    });
  }

  _writev(entries: { chunk: Buffer }[], done: Done): void {
    this._write(Buffer.concat(entries.map((entry) => entry.chunk)), undefined, done);
  }

  _destroy(cause: Error | null, done: Done): void {
    this._source.close(cause, done);
  }

  close(callback?: () => void): void {
    if (callback && this.closed) process.nextTick(callback);
    else if (callback) this.once("close", callback);
    this.once("finish", () => this.destroy());
    if (this.writableFinished) this.destroy();
    else this.end();
  }

  destroySoon(): void {
    this.end();
  }
}

// graceful-fs applies these to objects of its own.
export type ReadStream = Reading;
export const ReadStream = callable("ReadStream", Reading, (stream, path: unknown, given?: unknown) => {
  const options = checked(path, given);
  const { highWaterMark = 64 * 1024, autoClose = true, end = Number.POSITIVE_INFINITY } = options;
  Reflect.apply(Readable, stream, [{ ...options, signal: undefined, highWaterMark, autoDestroy: autoClose }]);
  Object.assign(stream, { end, bytesRead: 0, _source: new Source(stream, path, options, "r") });
});

export type WriteStream = Writing;
export const WriteStream = callable("WriteStream", Writing, (stream, path: unknown, given?: unknown) => {
  const options = checked(path, given);
  const { encoding, autoClose = true } = options;
  Reflect.apply(Writable, stream, [{ ...options, signal: undefined, decodeStrings: true, autoDestroy: autoClose }]);
  Object.assign(stream, { bytesWritten: 0, _source: new Source(stream, path, options, "w") });
  if (encoding) stream.setDefaultEncoding(encoding as BufferEncoding);
});

export const createReadStream = (path: unknown, options?: unknown): ReadStream => new ReadStream(path, options);
export const createWriteStream = (path: unknown, options?: unknown): WriteStream => new WriteStream(path, options);
