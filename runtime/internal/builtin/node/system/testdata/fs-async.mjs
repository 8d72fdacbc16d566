import { AsyncLocalStorage } from "node:async_hooks";
import fs from "node:fs";
import fsp, { readFile, writeFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";

export default async ({ log, attempt, dir }) => {
  process.chdir(dir);
  const called = (name, ...args) => new Promise((resolve) => fs[name](...args, (...results) => resolve(results)));

  log(
    "callbacks",
    await called("writeFile", "a", "é"),
    await called("appendFile", "a", "!", "utf8"),
    await called("readFile", "a", "utf8"),
  );
  log("failure", await called("readFile", "no"), await called("mkdir", "a"), await called("rm", "no", { force: true }));
  log("exists", await called("exists", "a"), await called("exists", null), await promisify(fs.exists)("no"));
  await attempt("no callback", () => fs.readFile("a", "utf8"));
  await attempt("bad path", () => fs.stat(1.5, () => {}));
  const [, fd] = await called("open", "a", "r+");
  log(
    "read",
    await called("read", fd, Buffer.alloc(4), 0, 4, 0),
    await promisify(fs.read)(fd, Buffer.alloc(1), 0, 1, 2),
  );
  log(
    "write",
    await called("write", fd, "zz", 3),
    await promisify(fs.write)(fd, Buffer.from("y")),
    (await called("read", fd))[1],
  );
  log("close", (await called("fstat", fd))[1].size, await called("close", fd));

  log("same module", fs.promises === fsp, fsp.constants === fs.constants);
  await writeFile(pathToFileURL(`${dir}/u r#l`), "url");
  await writeFile("series", ["a", Buffer.from("b")]);
  await fsp.appendFile(
    "series",
    (async function* () {
      yield "c";
    })(),
  );
  log(
    "promises",
    await readFile("u r#l", "utf8"),
    await readFile("series", { encoding: "utf8" }),
    await fsp.access("a"),
    await fsp.mkdir("d"),
  );
  await fsp.stat("no").catch((error) => log("rejects", error.message, { ...error }));
  for (const name of ["readFile", "stat", "unlink", "open", "cp", "opendir"])
    await fsp[name](null).catch((error) => log(`${name} rejects`, error));
  await attempt("aborted", () => readFile("a", { signal: AbortSignal.abort() }));
  log(
    "aborted write",
    await called("writeFile", "never", "x", { signal: AbortSignal.abort() }),
    fs.existsSync("never"),
  );
  await attempt("web URL", () => readFile(new URL("https://example.test/a")));
  log("blob", await (await fs.openAsBlob("series", { type: "text/plain" })).text());

  const handle = await fsp.open("h", "w+", 0o600);
  log(
    "handle",
    { ...(await handle.write("hello\nworld")) },
    (await handle.writev([Buffer.from("\n"), Buffer.from("!")])).bytesWritten,
  );
  log(
    "handle reads",
    { ...(await handle.read(Buffer.alloc(3), 0, 3, 1)) },
    (await handle.read({ position: 6 })).bytesRead,
    await handle.readFile("utf8"),
  );
  await handle.truncate(12);
  await handle.sync();
  const last = handle.appendFile("last");
  log(
    "handle stat",
    (await handle.stat()).mode.toString(8),
    await last,
    await handle.close(),
    handle.fd,
    await handle.close(),
    await readFile("h"),
  );
  await attempt("closed", () => handle.stat());
  {
    await using disposable = await fsp.mkdtempDisposable("tmp");
    await writeFile(`${disposable.path}/x`, "");
  }
  log(
    "disposed",
    fs.readdirSync(".").filter((name) => name.startsWith("tmp")),
  );

  await fsp.mkdir("d/sub");
  await Promise.all(["d/one", "d/sub/two"].map((name) => writeFile(name, name)));
  const names = [];
  const opened = await fsp.opendir("d", { recursive: true });
  for await (const entry of opened) names.push(`${entry.parentPath} ${entry.name} ${entry.isFile()}`);
  log("opendir", opened.path, names.sort());
  await attempt("closed dir", () => opened.read());
  const single = fs.opendirSync("d/sub");
  log("opendirSync", single.readSync().name, await single.read(), await single.close());
  await attempt("opendir", () => fsp.opendir("a"));

  const storage = new AsyncLocalStorage();
  log(
    "context",
    await storage.run("starter", () => new Promise((resolve) => fs.stat("a", () => resolve(storage.getStore())))),
  );
};
