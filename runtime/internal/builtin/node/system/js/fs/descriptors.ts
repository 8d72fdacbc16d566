// The operations on open files.
import { checkInteger, checkMode, invalidType } from "../../../osio/js/checks.ts";
import { type Options, toData, toDescriptor, toSeconds } from "./arguments.ts";
import { toId } from "./paths.ts";
import { Stats } from "./stats.ts";
import { type Steps, sys } from "./steps.ts";

interface Range {
  buffer?: unknown;
  offset?: unknown;
  length?: unknown;
  position?: unknown;
}

const toPosition = (position: unknown): number =>
  checkInteger(typeof position === "bigint" ? Number(position) : (position ?? -1), "position", -1);

function toView(buffer: unknown): Uint8Array {
  if (!ArrayBuffer.isView(buffer)) throw invalidType("buffer", "Buffer, TypedArray, or DataView", buffer);
  return new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength);
}

/** Takes offset, length and position one by one or as an object. */
function select(buffer: unknown, [first, length, position]: unknown[]): [Uint8Array, unknown] {
  const range: Range = typeof first === "object" && first !== null ? first : { offset: first, length, position };
  const view = toView(buffer);
  const start = checkInteger(range.offset ?? 0, "offset", 0, view.length);
  const room = view.length - start;
  return [view.subarray(start, start + checkInteger(range.length ?? room, "length", 0, room)), range.position];
}

function* readInto(fd: number, view: Uint8Array, position: number): Steps<number> {
  const bytes = new Uint8Array(yield* sys("read", fd, view.length, position));
  view.set(bytes);
  return bytes.length;
}

function* writeFrom(fd: number, data: string | Uint8Array, position: unknown): Steps<number> {
  return yield* sys("write", fd, data, Number.isSafeInteger(position) ? (position as number) : -1);
}

function toViews(buffers: unknown): Uint8Array[] {
  if (!Array.isArray(buffers)) throw invalidType("buffers", "ArrayBufferView[]", buffers);
  return buffers.map(toView);
}

/** Each gives the count of bytes, and the buffer, string or buffers that it was given. */
export const transfers = {
  *read(fd: unknown, given?: unknown, ...rest: unknown[]): Steps<[number, unknown]> {
    const hasBuffer = ArrayBuffer.isView(given) || rest.length > 0;
    const buffer = hasBuffer ? given : ((given as Range | undefined)?.buffer ?? Buffer.alloc(16384));
    const [view, position] = select(buffer, hasBuffer ? rest : [given]);
    return [yield* readInto(toDescriptor(fd), view, toPosition(position)), buffer];
  },

  *write(fd: unknown, given: unknown, ...rest: unknown[]): Steps<[number, unknown]> {
    const [data, position] = ArrayBuffer.isView(given)
      ? select(given, rest)
      : [toData(given, rest[1], "buffer"), rest[0]];
    return [yield* writeFrom(toDescriptor(fd), data, position), given];
  },

  *readv(fd: unknown, buffers: unknown, position?: unknown): Steps<[number, unknown]> {
    const views = toViews(buffers);
    const whole = new Uint8Array(views.reduce((sum, view) => sum + view.length, 0));
    const count = yield* readInto(toDescriptor(fd), whole, toPosition(position));
    let start = 0;
    for (const view of views) {
      view.set(whole.subarray(start, Math.min(start + view.length, count)));
      start += view.length;
    }
    return [count, buffers];
  },

  *writev(fd: unknown, buffers: unknown, position?: unknown): Steps<[number, unknown]> {
    return [yield* writeFrom(toDescriptor(fd), Buffer.concat(toViews(buffers)), position), buffers];
  },
};

function* fsync(fd: unknown): Steps {
  yield* sys("fsync", toDescriptor(fd));
}

export const descriptorOperations = {
  fsync,
  fdatasync: fsync,
  *close(fd: unknown): Steps {
    yield* sys("close", toDescriptor(fd));
  },
  *fstat(fd: unknown, options?: Options): Steps<Stats> {
    return new Stats(yield* sys("fstat", toDescriptor(fd)), options?.bigint);
  },
  *ftruncate(fd: unknown, length: unknown = 0): Steps {
    yield* sys("ftruncate", toDescriptor(fd), Math.max(checkInteger(length, "len", Number.MIN_SAFE_INTEGER), 0));
  },
  *fchmod(fd: unknown, mode: unknown): Steps {
    yield* sys("fchmod", toDescriptor(fd), checkMode(mode));
  },
  *fchown(fd: unknown, uid: unknown, gid: unknown): Steps {
    yield* sys("fchown", toDescriptor(fd), toId(uid, "uid"), toId(gid, "gid"));
  },
  *futimes(fd: unknown, accessed: unknown, modified: unknown): Steps {
    yield* sys("futime", toDescriptor(fd), toSeconds(accessed), toSeconds(modified));
  },
};
