import { once } from "node:events";
import fs from "node:fs";
import fsp from "node:fs/promises";
import { pipeline } from "node:stream/promises";

export default async ({ log, attempt, dir }) => {
  process.chdir(dir);
  const follow = (label, stream) =>
    new Promise((resolve) => {
      const events = [];
      for (const name of ["open", "ready", "end", "finish"]) stream.on(name, () => events.push(name));
      stream.on("error", (error) => events.push(error));
      if (stream.readable) stream.on("data", (chunk) => events.push(chunk));
      stream.on("close", () =>
        resolve(log(label, events, stream.path, stream.fd, stream.bytesRead ?? stream.bytesWritten)),
      );
    });

  const out = fs.createWriteStream("a");
  log("pending", out.pending, out instanceof fs.WriteStream);
  out.write("hé");
  out.write("6c6c", "hex");
  await follow("write", out.end("o\nworld"));
  await follow("append", fs.createWriteStream("a", { flags: "a", flush: true }).end("!"));
  await follow("overwrite", fs.createWriteStream("a", { flags: "r+", start: 7 }).end("W"));
  await follow("read", fs.createReadStream("a", { encoding: "utf8", highWaterMark: 2 }));
  await follow("range", fs.createReadStream("a", { start: 3, end: 5 }));
  await follow("missing", fs.createReadStream("no"));
  await follow("directory", fs.createReadStream("."));
  await follow("unwritable", fs.createWriteStream("no/file").end("x"));
  await follow("aborted", fs.createReadStream("a", { signal: AbortSignal.abort() }));
  await follow("descriptor", fs.createReadStream(null, { fd: fs.openSync("a"), encoding: "utf8" }));
  function Older(path) {
    fs.ReadStream.call(this, path, "utf8");
  }
  Older.prototype = Object.create(fs.ReadStream.prototype);
  await follow("inherited without a class", new Older("a"));
  await attempt("backwards", () => fs.createReadStream("a", { start: 2, end: 1 }));
  await attempt("no path", () => fs.createWriteStream());
  const closing = fs.createWriteStream("closed");
  closing.write("kept");
  await new Promise((resolve) => closing.close(resolve));
  log("close", fs.readFileSync("closed", "utf8"));

  const content = Buffer.alloc(300_000, "0123456");
  fs.writeFileSync("large", content);
  await pipeline(fs.createReadStream("large"), fs.createWriteStream("copy"));
  await fsp.writeFile("again", fs.createReadStream("copy"));
  log("pipeline", fs.readFileSync("again").equals(content));

  const handle = await fsp.open("a");
  await follow("handle", handle.createReadStream({ encoding: "utf8" }));
  log("closes its handle", handle.fd);
  const lines = [];
  for await (const line of (await fsp.open("a")).readLines()) lines.push(line);
  log("lines", lines);

  const next = async (watcher, change) => {
    const event = once(watcher, "change");
    change();
    return (await event).slice(0, 2);
  };
  const first = async (path, options, change) => {
    const watcher = fs.watch(path, options);
    const event = await next(watcher, change);
    await Promise.all([once(watcher, "close"), watcher.close()]);
    return event;
  };
  fs.mkdirSync("w/sub", { recursive: true });
  log("created", await first("w", {}, () => fs.writeFileSync("w/f", "")));
  log("changed", await first("w/f", "utf8", () => fs.appendFileSync("w/f", "x")));
  log("removed", await first("w", { encoding: "buffer" }, () => fs.unlinkSync("w/f")));
  log("recursive", await first("w", { recursive: true }, () => fs.writeFileSync("w/sub/g", "")));
  await attempt("watch nothing", () => fs.watch("no"));
  const controller = new AbortController();
  await attempt("iterated", async () => {
    setImmediate(() => fs.mkdirSync("w/made"));
    for await (const event of fsp.watch("w", { signal: controller.signal })) {
      log("event", { ...event });
      controller.abort();
    }
  });

  const polled = fs.watchFile("polled", { interval: 5 }, () => {});
  const sizes = async (change) => (await next(polled, change)).map((stats) => [stats.size, stats.isFile()]);
  log("absent", await sizes(() => {}));
  log("appeared", await sizes(() => fs.renameSync("closed", "polled")));
  log("vanished", await sizes(() => fs.unlinkSync("polled")));
  fs.unwatchFile("polled");
  await once(polled, "stop");
};
