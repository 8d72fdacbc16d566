import { basename, dirname, join, parse, relative, resolve, sep } from "node:path";
import { expandBraces, matches } from "../../../core/js/path/glob.ts";
import { checkPath, checkString, invalidType } from "../../../osio/js/checks.ts";
import { pathOperations } from "./paths.ts";
import { Dirent, kinds } from "./stats.ts";
import { promised, type Steps, sys, unless } from "./steps.ts";

interface GlobOptions {
  cwd?: unknown;
  exclude?: string[] | ((entry: string | Dirent) => unknown);
  withFileTypes?: boolean;
}

const UNREADABLE = ["ENOENT", "ENOTDIR", "EACCES", "EPERM", "ELOOP"];

/** Splits patterns, with their braces expanded, into a root and the names below it. */
function compile(patterns: unknown, name: string): { root: string; parts: string[] }[] {
  const list = Array.isArray(patterns) ? patterns : [patterns];
  return list
    .flatMap((pattern) => expandBraces(checkString(pattern, name).replaceAll("\\", "/")))
    .map((pattern) => {
      const { root } = parse(pattern);
      return { root, parts: pattern.slice(root.length).split(/\/+/) };
    });
}

export function* glob(patterns: unknown, options: GlobOptions = {}): Steps<(string | Dirent)[]> {
  if (typeof options !== "object" || options === null) throw invalidType("options", "object", options);
  const { exclude = [], withFileTypes } = options;
  const cwd = checkPath(options.cwd ?? ".", "options.cwd");
  const found = new Map<string, string | Dirent>();
  const visited = new Set<string>();

  const present = (path: string, kind: number): string | Dirent => {
    const whole = parse(path).root ? path : join(cwd, path);
    return withFileTypes ? new Dirent(basename(whole), kind, dirname(whole)) : path;
  };
  const banned = typeof exclude === "function" ? [] : compile(exclude, "options.exclude");
  // Both sides are relative to cwd, whose own name may look like a pattern.
  const below = (path: string): string[] => relative(cwd, resolve(cwd, path)).split(sep);
  const bannedPaths = banned.map(({ root, parts }) => below(root + parts.join("/")).join("/"));
  const isExcluded = (path: string, kind: number): unknown =>
    typeof exclude === "function"
      ? exclude(present(path, kind))
      : bannedPaths.some((pattern) => matches(below(path), pattern));

  function* walk(path: string, kind: number, parts: string[]): Steps {
    const visit = [path, ...parts].join("\0");
    if (visited.has(visit)) return;
    visited.add(visit);
    if (parts.length === 0) {
      found.set(path, present(path, kind));
      return;
    }
    const [part, ...rest] = parts;
    if (part === "") {
      if (kind === kinds.S_IFDIR) yield* walk(path, kind, rest);
    } else if (!/[*?[(]/.test(part)) {
      const next = join(path, part);
      const stats = yield* unless(UNREADABLE, pathOperations.lstat(resolve(cwd, next)));
      if (stats && !isExcluded(next, stats._kind())) yield* walk(next, stats._kind(), rest);
    } else {
      if (part === "**") yield* walk(path, kind, rest);
      const [names, types] = (yield* unless(UNREADABLE, sys("scandir", resolve(cwd, path)))) ?? [[], []];
      for (const [i, name] of names.entries()) {
        if (!matches([name], part)) continue;
        const next = join(path, name);
        const isDirectory = types[i] === kinds.S_IFDIR;
        const mayMatch = isDirectory || rest.length === 0 || (part !== "**" && types[i] === kinds.S_IFLNK);
        if (mayMatch && !isExcluded(next, types[i]))
          yield* walk(next, types[i], part === "**" && isDirectory ? parts : rest);
      }
    }
  }

  for (const { root, parts } of compile(patterns, "patterns")) {
    if (root || parts[0] !== "") yield* walk(root || ".", kinds.S_IFDIR, parts);
  }
  return [...found.values()];
}

export async function* globLater(patterns: unknown, options?: GlobOptions): AsyncGenerator<string | Dirent> {
  yield* await promised(glob(patterns, options));
}
