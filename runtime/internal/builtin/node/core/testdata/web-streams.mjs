import { Duplex, isDisturbed, isErrored, isReadable, PassThrough, Readable, Writable } from "node:stream";
import { arrayBuffer, blob, bytes, json, text } from "node:stream/consumers";
import { finished, pipeline } from "node:stream/promises";

export default async ({ log, attempt }) => {
  const web = (...chunks) => ReadableStream.from(chunks.map((chunk) => new TextEncoder().encode(chunk)));
  const broken = () => new ReadableStream({ pull: (controller) => controller.error(new RangeError("r")) });
  log(
    "consumers",
    await json(web("[1,", "2]")),
    await bytes(web("a")),
    (await blob(web("ab"))).size,
    (await arrayBuffer(web())).byteLength,
  );

  log(
    "from web",
    await text(Readable.fromWeb(web("a", "é"))),
    await text(Readable.toWeb(Readable.from([Buffer.from("b")]))),
  );
  await attempt("from a broken one", () => Readable.fromWeb(broken()).toArray());
  const failing = new Readable({ read: () => failing.destroy(new TypeError("t")) });
  await attempt("to web, failing", () => text(Readable.toWeb(failing)));
  const source = new PassThrough();
  await Readable.toWeb(source).cancel();
  log("cancelled", source.destroyed);

  const seen = [];
  const sink = () =>
    new WritableStream({ write: (chunk) => void seen.push(`${chunk}`), close: () => void seen.push("closed") });
  await finished(Writable.fromWeb(sink()).end("c"));
  await web("d").pipeTo(Writable.toWeb(new Writable({ write: (chunk, _, done) => done(null, seen.push(`${chunk}`)) })));
  const shout = () =>
    new TransformStream({ transform: (chunk, controller) => controller.enqueue(`${chunk}`.toUpperCase()) });
  await pipeline(Readable.from(["e"]), shout(), sink());
  log(
    "written",
    seen,
    await text(Duplex.fromWeb(shout()).end("f")),
    await text(web("g").pipeThrough(Duplex.toWeb(new PassThrough()))),
  );
  await attempt("broken pipeline", () => pipeline(broken(), new PassThrough()));

  const watched = web("h");
  log("fresh", isDisturbed(watched), isReadable(watched), isErrored(watched));
  await Promise.all([finished(watched), text(watched)]);
  await attempt("finished", () => finished(broken()));
  log("read", isDisturbed(watched), isReadable(watched));
};
