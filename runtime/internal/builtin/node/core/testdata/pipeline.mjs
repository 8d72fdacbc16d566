import { compose, Duplex, PassThrough, pipeline as withCallback, Readable, Transform, Writable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { finished, pipeline } from "node:stream/promises";
import { seeded } from "./random.js";

export default async ({ log, attempt }) => {
  const numbers = () => Readable.from([1, 2, 3, 4]);
  const sink = (into) =>
    new Writable({ objectMode: true, write: (chunk, _, done) => setImmediate(done, null, into.push(`${chunk}`)) });
  const failing = () => new Transform({ objectMode: true, transform: (_, __, done) => done(new RangeError("no")) });
  async function* double(source) {
    for await (const value of source) yield value * 2;
  }

  const seen = [];
  await attempt("streams and functions", () =>
    pipeline(numbers(), double, new PassThrough({ objectMode: true }), sink(seen)),
  );
  await attempt("iterable", () => pipeline(["x"], sink(seen)));
  await attempt(
    "array",
    () => new Promise((resolve) => withCallback([Readable.from("yz"), sink(seen)], (...args) => resolve(args))),
  );
  await attempt("value", () => pipeline(numbers(), async (source) => (await source.toArray()).length));
  const open = sink(seen);
  await pipeline(numbers(), open, { end: false });
  log("kept open", open.writable, await finished(open.end("last")), seen);

  const stages = [numbers(), failing(), sink([])];
  await attempt("failure", () => pipeline(...stages));
  log(
    "destroyed",
    stages.map((stage) => stage.destroyed),
  );
  await attempt("throwing source", () =>
    pipeline(async function* () {
      yield "a";
      throw new SyntaxError("s");
    }, sink([])),
  );
  await attempt("throwing function", () =>
    pipeline(numbers(), async () => {
      throw new SyntaxError("s");
    }),
  );
  const [idle, controller] = [new PassThrough(), new AbortController()];
  setImmediate(() => controller.abort());
  await attempt("aborted", () => pipeline(idle, sink([]), { signal: controller.signal }));
  const early = new PassThrough();
  setImmediate(() => early.destroy());
  await attempt("closed early", () => pipeline(early, sink([])));
  await attempt("already over", () => finished(early));
  await attempt("one stream", () => pipeline(numbers()));

  let released = false;
  const endless = Readable.from(
    (function* () {
      try {
        for (;;) yield 1;
      } finally {
        released = true;
      }
    })(),
  );
  for await (const _ of endless) break;
  await attempt("after break", () => finished(endless));
  log("released", released, endless.destroyed);
  const kept = numbers();
  for await (const _ of kept.iterator({ destroyOnReturn: false })) break;
  log("kept", await kept.toArray());
  await attempt("iterating a failure", () => numbers().pipe(failing()).toArray());
  await attempt("null", () => Readable.from([null]).toArray());

  const mapped = numbers().map(async (n) => n * 3, { concurrency: 3 });
  log(
    "operators",
    await mapped
      .filter((n) => n > 3)
      .flatMap((n) => [n, -n])
      .drop(1)
      .take(3)
      .toArray(),
  );
  log(
    "searches",
    await numbers().some((n) => n > 3),
    await numbers().every((n) => n > 3),
    await numbers().find((n) => n > 1),
  );
  log(
    "folds",
    await numbers().reduce((a, b) => a + b),
    await numbers().reduce((a, b) => a + b, ""),
    await numbers().forEach(() => {}),
  );
  log("compose", await numbers().compose(double).toArray(), await numbers().pipe(compose(double, double)).toArray());
  log("from", await Duplex.from(Promise.resolve("p")).toArray(), await Duplex.from({ readable: numbers() }).toArray());
  await attempt("composed failure", () => compose(numbers(), failing()).toArray());

  const { below, list } = seeded(4);
  for (let round = 0; round < 15; round++) {
    const chunks = list(30, () => Buffer.from(list(9, () => below(256))));
    const relay = () =>
      new Transform({
        highWaterMark: below(8),
        transform: (chunk, _, done) => (chunk[0] % 2 ? done(null, chunk) : setImmediate(done, null, chunk)),
      });
    const whole = await pipeline(Readable.from(chunks, { objectMode: false }), relay(), relay(), buffer);
    log("nothing lost", whole.equals(Buffer.concat(chunks)));
  }
};
