import Stream, { Duplex, duplexPair, finished, PassThrough, Readable, Transform, Writable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { seeded } from "./random.js";

const settle = async () => {
  for (let i = 0; i < 12; i++) await new Promise(setImmediate);
};

export default async ({ log, attempt }) => {
  const trace = [];
  const watch = (name, stream) => {
    for (const event of ["end", "finish", "close", "error", "drain", "unpipe"]) {
      stream.on(event, (value) =>
        trace.push(`${name} ${event}${event === "error" ? ` ${value.code ?? value.message}` : ""}`),
      );
    }
    return stream;
  };
  const note = (what) => (value) => trace.push(`${what} ${value?.code ?? value}`);
  const scenario = async (label, run) => {
    await new Promise((resolve) => setImmediate(() => resolve(run())));
    await settle();
    log(label, trace.splice(0));
  };
  const source = (chunks, options) =>
    new Readable({
      ...options,
      read() {
        this.push(chunks.shift() ?? null);
      },
    });
  const slowSink = (options) =>
    new Writable({ ...options, write: (chunk, _, done) => setImmediate(done, null, trace.push(`wrote ${chunk}`)) });

  const duplex = new PassThrough();
  log(
    "classes",
    ...[Stream, Readable, Writable, Duplex, Transform].map((kind) => duplex instanceof kind),
    Readable() instanceof Writable,
  );

  await scenario("flowing", () => watch("r", source(["a", "b"])).on("data", note("data")));
  await scenario("paused", () => {
    const r = watch("r", source(["abc", "de", "fgh"], { highWaterMark: 2 }));
    r.on("readable", () => {
      for (let chunk = r.read(3); chunk !== null; chunk = r.read(3)) note("read")(chunk);
    });
  });
  await scenario("encoding and unshift", () => {
    const r = watch("r", new Readable({ read() {} })).setEncoding("utf8");
    for (const byte of Buffer.from("é€")) r.push(Buffer.of(byte));
    r.unshift(`${r.read(1)}!`);
    note("all")(r.read());
    r.push(null);
    r.push("late");
  });
  await scenario("backpressure", () =>
    watch("r", source(["ab", "cd", "ef"])).pipe(watch("w", slowSink({ highWaterMark: 1 }))),
  );
  await scenario("two destinations", () => {
    const r = source(["a", "b"]);
    for (const name of ["x", "y"]) r.pipe(watch(name, slowSink({ highWaterMark: 1 })));
  });
  await scenario("writes", () => {
    const w = watch("w", slowSink({ highWaterMark: 3 }));
    for (const chunk of ["ab", "cd"]) note("write")(w.write(chunk, note("callback")));
    note("state")([w.writableLength, w.writableNeedDrain, w.writable]);
    w.once("drain", () => w.end("e", note("ended")));
  });
  await scenario("cork", () => {
    const writev = (writes, done) => done(null, note("writev")(writes.map((each) => each.chunk)));
    const w = watch(
      "w",
      new Writable({ decodeStrings: false, writev, final: (done) => setImmediate(done, null, note("final")()) }),
    );
    w.cork();
    w.write("a");
    w.write("b");
    w.end("c");
  });
  await scenario("write after end", () => watch("w", slowSink()).end("a", note("ended")).write("b", note("callback")));
  await scenario("write fails", () => {
    const w = watch("w", new Writable({ write: (_, __, done) => done(new Error("boom")) }));
    for (const chunk of "ab") note("write")(w.write(chunk, note("callback")));
    finished(w, note("finished"));
  });
  await scenario("destroy", () => {
    const r = watch("r", source(["a"], { destroy: (error, done) => setImmediate(done, error) }));
    finished(r, note("finished"));
    note("state")([r.destroy().destroyed, r.closed, r.readable, r.readableAborted]);
  });
  await scenario("construct", () =>
    watch("w", slowSink({ construct: (done) => setImmediate(done, null, note("built")()) })).end("a"),
  );
  await scenario("construct fails", () =>
    watch("r", source([], { construct: (done) => done(new Error("no")) })).resume(),
  );
  await scenario("no read", () => watch("r", new Readable()).resume());
  await scenario("signal", () => {
    const controller = new AbortController();
    watch("r", source([], { signal: controller.signal }));
    controller.abort();
  });
  await scenario("transform", () => {
    const t = new Transform({
      transform: (chunk, _, done) => done(null, `${chunk}`.toUpperCase()),
      flush: (done) => done(null, "!"),
    });
    watch("t", t).on("data", note("data")).end("a");
  });
  await scenario("half open", () =>
    watch(
      "d",
      new Duplex({
        allowHalfOpen: false,
        read() {
          this.push(null);
        },
      }),
    ).resume(),
  );
  await scenario("pair", () => {
    const [a, b] = duplexPair();
    a.end("ping");
    b.on("data", note("b")).on("end", () => b.end("pong"));
    watch("a", a).on("data", note("a"));
  });
  await scenario("old style", () => {
    function Old() {
      Transform.call(this, { objectMode: true });
    }
    Object.setPrototypeOf(Old.prototype, Transform.prototype);
    Old.prototype._transform = (value, _, done) => done(null, value * 2);
    Readable.from([0, 1]).pipe(new Old()).on("data", note("data"));
  });
  for (const chunk of [null, 1]) await attempt("bad chunk", () => slowSink().write(chunk));
  await attempt("bad mark", () => new Readable({ highWaterMark: -1 }));

  const { below, list, pick } = seeded(3);
  for (let round = 0; round < 20; round++) {
    const bytes = Buffer.from(list(12, () => pick(["a", "é", "€", "😀"])).join(""), round % 2 ? "utf8" : "utf16le");
    const encoding = round % 5 === 0 ? "base64" : round % 2 ? "utf8" : "utf16le";
    const decoder = new StringDecoder(encoding);
    const pieces = [];
    for (let at = 0, size = 0; at < bytes.length; at += size) {
      size = 1 + below(5);
      pieces.push(decoder.write(bytes.subarray(at, at + size)));
    }
    log(
      "decoded",
      encoding,
      pieces.join("") + decoder.end() === bytes.toString(encoding),
      encoding === "utf8" && pieces,
    );
  }
  log("cut short", new StringDecoder().end(Buffer.of(0x61, 0xe2, 0x82)), new StringDecoder("base64").end(Buffer.of(1)));
};
