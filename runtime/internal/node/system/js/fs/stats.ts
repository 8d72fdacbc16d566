export const S_IFMT = 0o170000;
export const kinds = {
  S_IFREG: 0o100000,
  S_IFDIR: 0o040000,
  S_IFCHR: 0o020000,
  S_IFBLK: 0o060000,
  S_IFIFO: 0o010000,
  S_IFLNK: 0o120000,
  S_IFSOCK: 0o140000,
};

abstract class Kind {
  abstract _kind(): number;

  isFile(): boolean {
    return this._kind() === kinds.S_IFREG;
  }
  isDirectory(): boolean {
    return this._kind() === kinds.S_IFDIR;
  }
  isSymbolicLink(): boolean {
    return this._kind() === kinds.S_IFLNK;
  }
  isCharacterDevice(): boolean {
    return this._kind() === kinds.S_IFCHR;
  }
  isBlockDevice(): boolean {
    return this._kind() === kinds.S_IFBLK;
  }
  isFIFO(): boolean {
    return this._kind() === kinds.S_IFIFO;
  }
  isSocket(): boolean {
    return this._kind() === kinds.S_IFSOCK;
  }
}

const FIELDS = ["dev", "mode", "nlink", "uid", "gid", "rdev", "blksize", "ino", "size", "blocks"];
const TIMES = ["atime", "mtime", "ctime", "birthtime"];

export class Stats extends Kind {
  declare dev: number;
  declare ino: number;
  declare mode: number;
  declare size: number;
  declare atimeMs: number;
  declare mtimeMs: number;
  declare ctimeMs: number;

  /** raw holds FIELDS, and then the seconds and nanoseconds of each of TIMES. With none, all is zero. */
  constructor(raw: number[] = Array(FIELDS.length + 2 * TIMES.length).fill(0), bigint = false) {
    super();
    const self = this as unknown as Record<string, number | bigint>;
    let i = 0;
    for (const name of FIELDS) self[name] = bigint ? BigInt(raw[i++]) : raw[i++];
    for (const name of TIMES) {
      const seconds = raw[i++];
      const nanoseconds = raw[i++];
      self[`${name}Ms`] = bigint ? BigInt(seconds * 1e3 + Math.floor(nanoseconds / 1e6)) : seconds * 1e3 + nanoseconds / 1e6;
      if (bigint) self[`${name}Ns`] = BigInt(seconds) * BigInt(1e9) + BigInt(nanoseconds);
    }
  }

  _kind(): number {
    return Number(this.mode) & S_IFMT;
  }
}

for (const name of TIMES) {
  Object.defineProperty(Stats.prototype, name, {
    enumerable: true,
    configurable: true,
    get(): Date {
      this[name] = new Date(Math.round(Number(this[`${name}Ms`])));
      return this[name];
    },
    set(value: Date) {
      Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
    },
  });
}

const KIND = Symbol("type");

export class Dirent extends Kind {
  declare name: string | Buffer;
  declare parentPath: string;
  declare [KIND]: number;

  constructor(name: string | Buffer, kind: number, parentPath: string) {
    super();
    this.name = name;
    this.parentPath = parentPath;
    this[KIND] = kind;
  }

  _kind(): number {
    return this[KIND];
  }
}
