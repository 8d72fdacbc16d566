import path, { join, posix, win32 } from "node:path";
import posixModule from "node:path/posix";
import { seeded } from "./random.js";

export default async ({ log, attempt }) => {
  log(
    "modules",
    posixModule === posix,
    path.win32.posix === posix,
    join === path.join,
    win32.sep,
    win32.delimiter,
    posix.delimiter,
  );
  const { text, pick } = seeded(1);
  const tail = (sep) => text(5, ["a", "B.c", ".", "..", ".d", sep, sep, "/", "é "]);
  const flavours = [
    [posix, "/w/x", () => pick(["", "/"]) + tail("/")],
    [win32, "C:\\w\\x", () => pick(["a", "\\a", "C:", "c:\\", "D:/", "\\\\host\\share\\", "..\\"]) + tail("\\")],
  ];
  for (const [p, base, make] of flavours) {
    for (let i = 0; i < 120; i++) {
      const [a, b] = [make(), make()];
      const [from, to] = [p.resolve(base, a), p.resolve(base, b)];
      log("paths", a, b, p.normalize(a), p.join(a, b), from, p.relative(from, to), p.toNamespacedPath(from));
      log(
        "parts",
        p.isAbsolute(a),
        p.dirname(a),
        p.basename(a),
        p.basename(`${a}.c`, ".c"),
        p.extname(a),
        p.parse(a),
        p.format(p.parse(a)),
      );
    }
  }
  log(
    "empty",
    posix.join(),
    posix.join("", ""),
    posix.normalize(""),
    posix.dirname(""),
    posix.parse(""),
    win32.join("//host", "share"),
  );
  log(
    "devices",
    win32.normalize("\\\\?\\C:\\a\\..\\b"),
    win32.normalize("\\\\.\\pipe\\x"),
    win32.join("a", "..", "C:", "b"),
  );
  log(
    "format",
    posix.format({ root: "/", name: "a", ext: "txt" }),
    posix.format({ dir: "d", root: "/", base: "b", name: "n" }),
  );
  const globs = [
    "*",
    "**",
    "**/*.ts",
    "src/*",
    "src/**",
    "*.{js,ts}",
    "?.ts",
    "[a-c].ts",
    "[!a].ts",
    "+(a|b).ts",
    "!(a).ts",
    ".*",
    "f{1..3}",
  ];
  for (const name of ["a.ts", "d.ts", "ab.ts", ".env", "src/a.ts", "src/x/y.js", "src/.h/a.ts", "src/", "f2"]) {
    log(
      name,
      globs.filter((glob) => posix.matchesGlob(name, glob)),
    );
  }
  for (const name of [
    "join",
    "resolve",
    "dirname",
    "basename",
    "extname",
    "parse",
    "format",
    "relative",
    "isAbsolute",
  ]) {
    await attempt(name, () => path[name](undefined));
  }
};
