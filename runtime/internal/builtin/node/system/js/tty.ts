// No stream is a terminal here, and none is the host's own: its standard streams may carry the wire.
import { print } from "native:process";
import { Readable, Writable } from "node:stream";

export const isatty = (): boolean => false;

export class ReadStream extends Readable {
  isRaw = false;
  fd: number;

  constructor(fd: number) {
    super();
    this.fd = fd;
  }

  _read(): void {
    this.push(null);
  }

  setRawMode(mode: unknown): this {
    this.isRaw = Boolean(mode);
    return this;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }
}

export class WriteStream extends Writable {
  fd: number;
  // Stream.pipe leaves such a stream open.
  _isStdio = true;

  constructor(fd: number) {
    super({ decodeStrings: false });
    this.fd = fd;
  }

  _write(chunk: string | Buffer, encoding: BufferEncoding, done: () => void): void {
    print(typeof chunk === "string" && encoding !== "utf8" ? Buffer.from(chunk, encoding) : chunk);
    done();
  }

  /** Other extensions write here too, so the stream stays open. */
  end(...args: unknown[]): this {
    const done = typeof args.at(-1) === "function" ? (args.pop() as () => void) : undefined;
    this.write(args[0] ?? "", args[1] as BufferEncoding, done);
    return this;
  }

  destroy(): this {
    return this;
  }

  getColorDepth(): number {
    return 1;
  }

  hasColors(count: unknown = 16): boolean {
    return typeof count === "number" && count <= 2;
  }
}
