import fs, { readFileSync } from "node:fs";

export default async ({ log, attempt, dir }) => {
  const at = (name) => `${dir}/${name}`;
  const fails = (label, run) => {
    try {
      log(`${label} succeeds`, run());
    } catch (error) {
      log(label, error.message, { ...error }, error instanceof Error);
    }
  };

  fs.writeFileSync(at("é a.txt"), "\ufeffhé\r\n😀");
  fs.appendFileSync(at("é a.txt"), new Uint16Array([0x2121, 0x3f3f]).subarray(1));
  fs.appendFileSync(at("é a.txt"), "41", "hex");
  log(
    "read",
    readFileSync(at("é a.txt"), "utf8"),
    readFileSync(Buffer.from(at("é a.txt"))),
    readFileSync(at("é a.txt"), { encoding: "base64" }),
  );
  fs.writeFileSync(at("bad"), Buffer.from([0x61, 0xe2, 0x82, 0x62, 0xff, 0xf0, 0x9f]), { mode: 0o600 });
  log("malformed", readFileSync(at("bad"), "utf-8"), fs.statSync(at("bad")).mode.toString(8));
  fs.writeFileSync(at("empty"), "");
  log("empty", readFileSync(at("empty")), readFileSync(at("empty"), "utf8"));
  log("exists", ...[dir, at("no"), "", undefined, "a\0", at("bad/")].map(fs.existsSync));

  log(
    "mkdir",
    fs.mkdirSync(at("a/b/c"), { recursive: true }),
    fs.mkdirSync(at("a/b"), { recursive: true }),
    fs.mkdirSync(at("a/d"), "700"),
  );
  fs.writeFileSync(at("a/b/f"), "12345");
  fs.symlinkSync("b", at("a/link"));
  fs.symlinkSync("nowhere", at("a/dangling"));
  fs.symlinkSync("loop", at("loop"));
  log(
    "readdir",
    fs.readdirSync(at("a")),
    fs.readdirSync(at("a/b"), "buffer"),
    fs.readdirSync(at("a"), { recursive: true }).sort(),
  );
  const entries = fs.readdirSync(at("a"), { withFileTypes: true });
  log(
    "entries",
    entries,
    entries.map((e) => [e.isFile(), e.isDirectory(), e.isSymbolicLink(), e instanceof fs.Dirent]),
  );
  log(
    "links",
    fs.readlinkSync(at("a/link")),
    fs.realpathSync(at("a/link/f")),
    fs.realpathSync.native(at("a/link/c/..")),
  );
  log(
    "kinds",
    fs.lstatSync(at("a/link")).isSymbolicLink(),
    fs.statSync(at("a/link")).isDirectory(),
    fs.statSync("/dev/null").isCharacterDevice(),
  );

  fs.utimesSync(at("a/b/f"), 1000.5, new Date(2_000_123));
  fs.lutimesSync(at("a/link"), "7", 8);
  fs.chmodSync(at("a/b/f"), "4751");
  fs.linkSync(at("a/b/f"), at("hard"));
  const stats = fs.statSync(at("hard"));
  log(
    "stat",
    Object.keys(stats),
    stats.size,
    stats.nlink,
    stats.mode.toString(8),
    stats.atimeMs,
    stats.mtime,
    stats instanceof fs.Stats,
  );
  const big = fs.statSync(at("hard"), { bigint: true });
  log("bigint", big.size, big.atimeMs, big.atimeNs, big.atime, big.isFile(), fs.lstatSync(at("a/link")).mtimeMs);
  log("no entry", fs.statSync(at("no"), { throwIfNoEntry: false }), fs.lstatSync(at("no"), { throwIfNoEntry: false }));
  log("statfs", fs.statfsSync(dir).bsize > 0, typeof fs.statfsSync(dir, { bigint: true }).bavail);

  fs.chmodSync(at("hard"), 0o640);
  fs.copyFileSync(at("hard"), at("é a.txt"));
  fs.copyFileSync(at("hard"), at("a/b/f"));
  fs.renameSync(at("é a.txt"), at("moved"));
  fs.truncateSync(at("moved"), 3);
  log(
    "copy",
    readFileSync(at("moved"), "utf8"),
    fs.statSync(at("moved")).mode.toString(8),
    readFileSync(at("hard"), "utf8"),
  );
  log("mkdtemp", /\/t-[a-zA-Z0-9]{6}$/.test(fs.mkdtempSync(at("t-"))));

  const fd = fs.openSync(at("fd"), "wx+");
  log(
    "write",
    fs.writeSync(fd, "héllo"),
    fs.writeSync(fd, Buffer.from("0123456"), 1, 3),
    fs.writeSync(fd, "H", 0),
    fs.writeSync(fd, "IQ==", null, "base64"),
  );
  log(
    "write options",
    fs.writeSync(fd, Buffer.from("abc"), { offset: 1, position: 12 }),
    fs.writevSync(fd, [Buffer.from("x"), Buffer.from("y")]),
  );
  const buffer = Buffer.alloc(8, "-");
  log(
    "read at",
    fs.readSync(fd, buffer, 2, 4, 3),
    buffer.toString(),
    fs.readSync(fd, buffer, { position: 11n }),
    buffer.toString(),
  );
  const parts = [Buffer.alloc(3), Buffer.alloc(20, "-")];
  log("readv", fs.readvSync(fd, parts, 0), parts.map(String), fs.readSync(fd, buffer), fs.readSync(fd, buffer));
  fs.ftruncateSync(fd, 2);
  fs.fchmodSync(fd, 0o600);
  fs.futimesSync(fd, 1, 2);
  fs.fsyncSync(fd);
  log("fstat", fs.fstatSync(fd).size, fs.fstatSync(fd).mode.toString(8), fs.fstatSync(fd).mtimeMs);
  await attempt("read past the buffer", () => fs.readSync(fd, buffer, 4, 5, 0));
  fs.closeSync(fd);
  const appending = fs.openSync(at("fd"), fs.constants.O_WRONLY | fs.constants.O_APPEND);
  fs.writeFileSync(appending, "end");
  fails("read of a write-only file", () => fs.readSync(appending, buffer));
  fs.closeSync(appending);
  log("appended", readFileSync(at("fd"), "latin1"));

  fails("close", () => fs.closeSync(987_654));
  fails("open", () => readFileSync(at("no")));
  fails("empty path", () => readFileSync(""));
  fails("relative", () => fs.statSync("./no such file"));
  fails("read a directory", () => readFileSync(dir));
  fails("write a directory", () => fs.writeFileSync(dir, ""));
  fails("exclusive", () => fs.writeFileSync(at("fd"), "", { flag: "wx" }));
  fails("lstat", () => fs.lstatSync(at("fd/x")));
  fails("loop", () => fs.statSync(at("loop")));
  fails("long", () => fs.mkdirSync(at("n".repeat(300))));
  fails("access", () => fs.accessSync(at("fd"), fs.X_OK));
  fails("scandir", () => fs.readdirSync(at("fd")));
  fails("mkdir", () => fs.mkdirSync(at("a")));
  fails("mkdir over a file", () => fs.mkdirSync(at("fd"), { recursive: true }));
  fails("mkdir under a file", () => fs.mkdirSync(at("fd/x/y"), { recursive: true }));
  fails("rmdir", () => fs.rmdirSync(at("a")));
  fails("rmdir a file", () => fs.rmdirSync(at("fd")));
  fails("unlink", () => fs.unlinkSync(at("no")));
  fails("rename", () => fs.renameSync(at("no"), at("other")));
  fails("rename over a directory", () => fs.renameSync(at("fd"), at("a")));
  fails("copyfile", () => fs.copyFileSync(at("fd"), at("moved"), fs.constants.COPYFILE_EXCL));
  fails("symlink", () => fs.symlinkSync("x", at("fd")));
  fails("readlink", () => fs.readlinkSync(at("fd")));
  fails("realpath", () => fs.realpathSync.native(at("no")));
  fails("chmod", () => fs.chmodSync(at("no"), 0));
  fails("utime", () => fs.utimesSync(at("no"), 0, 0));
  fails("mkdtemp", () => fs.mkdtempSync(at("no/t")));
  fails("rm", () => fs.rmSync(at("no")));
  fails("path type", () => readFileSync(undefined));
  fails("data type", () => fs.writeFileSync(at("x"), {}));
  fails("encoding", () => readFileSync(at("fd"), "utf9"));
  fails("flags", () => fs.openSync(at("fd"), "rw"));
  await attempt("null byte", () => readFileSync("a\0b"));
  await attempt("rm a directory", () => fs.rmSync(at("a"), { force: true }));

  fs.rmSync(at("no"), { force: true });
  fs.rmSync(at("a/link"), { recursive: true });
  fs.rmSync(at("a/dangling"));
  log("rm spares what a link leads to", fs.readdirSync(at("a"), { recursive: true }).sort());
  fs.rmSync(at("a"), { recursive: true });
  log("rm", fs.existsSync(at("a")));
};
