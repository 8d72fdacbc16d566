import { dirname, isAbsolute, join, resolve, sep } from "node:path";
import { checkFunction, checkPath, coded, invalidType } from "../../../osio/js/checks.ts";
import { pathOperations as fs, refusal } from "./paths.ts";
import type { Stats } from "./stats.ts";
import { type Steps, sys, unless, wait } from "./steps.ts";

interface CopyOptions {
  dereference?: boolean;
  errorOnExist?: boolean;
  filter?: (from: string, to: string) => unknown;
  force?: boolean;
  mode?: number;
  preserveTimestamps?: boolean;
  recursive?: boolean;
  verbatimSymlinks?: boolean;
}

const isSame = (a?: Stats, b?: Stats): boolean => !!a?.ino && a.ino === b?.ino && a.dev === b.dev;

export function* cp(source: unknown, destination: unknown, options: CopyOptions = {}): Steps {
  if (typeof options !== "object" || options === null) throw invalidType("options", "object", options);
  if (options.filter !== undefined) checkFunction(options.filter, "options.filter");
  if (options.dereference && options.verbatimSymlinks) {
    throw coded(
      "ERR_INCOMPATIBLE_OPTION_PAIR",
      'Option "dereference" cannot be used in combination with option "verbatimSymlinks"',
      TypeError,
    );
  }
  yield* copy(checkPath(source, "src"), checkPath(destination, "dest"), options, true);
}

function* copy(from: string, to: string, options: CopyOptions, isRoot = false): Steps {
  if (options.filter && !(yield* wait(options.filter(from, to)))) return;
  const describe = options.dereference ? fs.stat : fs.lstat;
  const source = (yield* describe(from)) as Stats;
  const existing = yield* unless(["ENOENT"], describe(to));
  const refuse = (kind: string, cause: string, summary: string) => refusal(`ERR_FS_${kind}`, summary, cause, "cp", to);

  if (isSame(source, existing)) throw refuse("CP_EINVAL", "EINVAL", "src and dest cannot be the same");
  if (existing && source.isDirectory() !== existing.isDirectory()) {
    throw source.isDirectory()
      ? refuse("CP_DIR_TO_NON_DIR", "EISDIR", `Cannot overwrite a non-directory with the directory ${from}`)
      : refuse("CP_NON_DIR_TO_DIR", "ENOTDIR", `Cannot overwrite a directory with the non-directory ${from}`);
  }
  if (source.isDirectory()) {
    if (!options.recursive)
      throw refusal("ERR_FS_EISDIR", "Recursive option is required to copy a directory", "EISDIR", "cp", from);
    if (isRoot && (yield* holds(source, to)))
      throw refuse("CP_EINVAL", "EINVAL", `Cannot copy ${from} to a subdirectory of itself`);
  }
  if (source.isSocket()) throw refuse("CP_SOCKET", "EINVAL", "Cannot copy a socket file");
  if (source.isFIFO()) throw refuse("CP_FIFO_PIPE", "EINVAL", "Cannot copy a FIFO pipe");
  if (isRoot) yield* sys("mkdirs", dirname(to), 0o777);

  if (source.isDirectory()) {
    if (!existing) yield* sys("mkdir", to, 0o777);
    for (const name of (yield* sys("scandir", from))[0]) yield* copy(join(from, name), join(to, name), options);
    if (!existing) yield* sys("chmod", to, source.mode);
  } else if (source.isSymbolicLink()) {
    const target = yield* sys("readlink", from);
    if (existing?.isSymbolicLink()) yield* sys("unlink", to);
    yield* sys("symlink", options.verbatimSymlinks || isAbsolute(target) ? target : resolve(dirname(from), target), to);
  } else if (!existing || options.force !== false) {
    if (existing) yield* sys("unlink", to);
    yield* fs.copyFile(from, to, options.mode);
    if (options.preserveTimestamps) yield* sys("utime", to, source.atimeMs / 1000, source.mtimeMs / 1000);
  } else if (options.errorOnExist) {
    throw refuse("CP_EEXIST", "EEXIST", "Target already exists");
  }
}

/** Whether path lies in directory, by whatever links. */
function* holds(directory: Stats, path: string): Steps<boolean> {
  let nearest = resolve(path);
  while (nearest !== dirname(nearest) && !(yield* sys("exists", nearest))) nearest = dirname(nearest);
  for (let at = yield* sys("realpath", nearest); !at.endsWith(sep); at = dirname(at)) {
    if (isSame(directory, yield* fs.stat(at))) return true;
  }
  return false;
}
