import { resolve } from "node:path";
import { type Callback, checkPath, coded } from "../../../osio/js/checks.ts";
import { encodeName, toOptions } from "./arguments.ts";
import { pathOperations } from "./paths.ts";
import { Dirent } from "./stats.ts";
import { promised, runNow, type Steps, sys } from "./steps.ts";

function deliver<T>(result: Promise<T>, callback?: Callback<[T]> | Callback): Promise<T> | undefined {
  if (!callback) return result;
  result.then(
    (value) => process.nextTick(callback, null, value),
    (error) => process.nextTick(callback, error),
  );
}

/** The entries are those that the directory had when it was opened. */
export class Dir {
  #path: string;
  #entries?: Iterator<Dirent>;

  constructor(path: string, entries: Dirent[]) {
    this.#path = path;
    this.#entries = entries.values();
  }

  get path(): string {
    return this.#path;
  }

  #open(): Iterator<Dirent> {
    if (!this.#entries) throw coded("ERR_DIR_CLOSED", "Directory handle was closed");
    return this.#entries;
  }

  readSync(): Dirent | null {
    return this.#open().next().value ?? null;
  }

  closeSync(): void {
    this.#open();
    this.#entries = undefined;
  }

  read(callback?: Callback<[Dirent | null]>): Promise<Dirent | null> | undefined {
    return deliver((async () => this.readSync())(), callback);
  }

  close(callback?: Callback): Promise<void> | undefined {
    return deliver((async () => this.closeSync())(), callback);
  }

  async *entries(): AsyncGenerator<Dirent> {
    try {
      for (let entry = this.readSync(); entry; entry = this.readSync()) yield entry;
    } finally {
      this[Symbol.dispose]();
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    return this.entries();
  }

  [Symbol.dispose](): void {
    this.#entries = undefined;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this[Symbol.dispose]();
  }
}

export function* opendir(given: unknown, options?: unknown): Steps<Dir> {
  const path = checkPath(given);
  const { encoding, recursive } = toOptions(options);
  const [names, kinds] = yield* sys("opendir", path);
  if (!recursive)
    return new Dir(
      path,
      names.map((name, i) => new Dirent(encodeName(name, encoding), kinds[i], path)),
    );
  return new Dir(path, (yield* pathOperations.readdir(path, { encoding, recursive, withFileTypes: true })) as Dirent[]);
}

const removal = (path: string | Buffer): (() => Steps) => {
  const absolute = resolve(String(path));
  return () => pathOperations.rm(absolute, { recursive: true, force: true });
};

export function mkdtempDisposableSync(prefix: unknown, options?: unknown): object {
  const path = runNow(pathOperations.mkdtemp(prefix, options));
  const steps = removal(path);
  const remove = (): void => runNow(steps());
  return { path, remove, [Symbol.dispose]: remove };
}

export async function mkdtempDisposable(prefix: unknown, options?: unknown): Promise<object> {
  const path = await promised(pathOperations.mkdtemp(prefix, options));
  const steps = removal(path);
  const remove = (): Promise<void> => promised(steps());
  return { path, remove, [Symbol.asyncDispose]: remove };
}
