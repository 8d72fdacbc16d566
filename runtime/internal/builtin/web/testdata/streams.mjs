// biome-ignore-all lint/complexity/noCommaOperator: it keeps each case on its own line
export default async ({ log, attempt }) => {
  const seen = [];
  const settle = () => new Promise((resolve) => setTimeout(resolve, 1));
  const counting = (strategy, limit = 9) => {
    let n = 0;
    return new ReadableStream(
      {
        pull: (c) => (n < limit ? (seen.push(`pull ${n}`), c.enqueue(n++)) : c.close()),
        cancel: (why) => seen.push(["cancel", why]),
      },
      strategy,
    );
  };
  const stream = counting(new CountQueuingStrategy({ highWaterMark: 2 }));
  await settle();
  const reader = stream.getReader();
  log("read", await reader.read(), stream.locked);
  await attempt("second reader", () => stream.getReader());
  await attempt("cancel locked", () => stream.cancel());
  await settle();
  reader.releaseLock();
  await attempt("released", () => reader.closed);
  for await (const n of stream) if (n === 1) break;
  log(
    "backpressure",
    seen.splice(0).filter((item) => item !== "pull 3"),
    stream.locked,
  );

  const failing = () =>
    new ReadableStream({ start: (c) => c.enqueue(1), pull: () => Promise.reject(new RangeError()) });
  await attempt("failing source", () => Array.fromAsync(failing()));
  await attempt("closed twice", () => new ReadableStream({ start: (c) => (c.close(), c.enqueue(1)) }));
  log(
    "tee",
    await Promise.all(
      ReadableStream.from([1, Promise.resolve(2), 3])
        .tee()
        .map((branch) => Array.fromAsync(branch)),
    ),
  );
  await Promise.all(
    counting({ highWaterMark: 0 }, 0)
      .tee()
      .map((branch, i) => branch.cancel(i)),
  );
  log("tee cancelled", seen.splice(0));

  const sink = (write = (chunk) => seen.push(chunk)) =>
    new WritableStream({ write, close: () => seen.push("close"), abort: (why) => seen.push(["abort", why]) });
  const writer = sink(async (chunk) => (await settle(), seen.push(chunk))).getWriter();
  const sizes = [writer.desiredSize, (writer.write("a"), writer.desiredSize), (writer.write("b"), writer.desiredSize)];
  await writer.ready;
  await writer.close();
  log("writer", sizes, seen.splice(0), writer.desiredSize);
  await attempt("write after close", () => writer.write("c"));
  const aborted = sink().getWriter();
  const dropped = aborted.write("x").catch((why) => why);
  await aborted.abort("stop");
  log("abort", await dropped, await aborted.closed.catch((why) => why), seen.splice(0));

  const doubling = new TransformStream({
    start: (c) => c.enqueue("start"),
    transform: (n, c) => n !== 2 && c.enqueue(n * 2),
    flush: (c) => c.enqueue("end"),
  });
  await ReadableStream.from([1, 2, 3, 4]).pipeThrough(doubling).pipeThrough(new TransformStream()).pipeTo(sink());
  log("pipe", seen.splice(0));
  await attempt("source fails", () => failing().pipeTo(sink()));
  await attempt("sink fails", () =>
    new ReadableStream({ start: (c) => c.enqueue(0), cancel: (why) => seen.push(why) }).pipeTo(
      sink(() => {
        throw new URIError();
      }),
    ),
  );
  const stop = new AbortController();
  await attempt("signal", () =>
    new ReadableStream({ start: (c) => c.enqueue(0) }).pipeTo(
      sink(() => stop.abort("enough")),
      { signal: stop.signal },
    ),
  );
  await attempt("transform fails", () =>
    Array.fromAsync(
      ReadableStream.from([1]).pipeThrough(
        new TransformStream({
          transform() {
            throw new EvalError();
          },
        }),
      ),
    ),
  );
  log(
    "terminate",
    await Array.fromAsync(
      ReadableStream.from("abc").pipeThrough(
        new TransformStream({ transform: (x, c) => (c.enqueue(x), c.terminate()) }),
      ),
    ),
    seen.splice(0),
  );

  log(
    "gzip",
    await new Response(
      new Blob(["é".repeat(99999)])
        .stream()
        .pipeThrough(new CompressionStream("gzip"))
        .pipeThrough(new DecompressionStream("gzip")),
    )
      .text()
      .then((text) => text.length),
  );
  await attempt("not gzip", () =>
    Array.fromAsync(new Blob(["plain"]).stream().pipeThrough(new DecompressionStream("gzip"))).catch(
      (error) => error instanceof Error,
    ),
  );
  log(
    "text",
    await Array.fromAsync(
      ReadableStream.from(["a\ud83d", "\ude00"])
        .pipeThrough(new TextEncoderStream())
        .pipeThrough(new TextDecoderStream()),
    ),
  );
  const blob = new Blob(["hé", new Uint8Array([108]), new Blob(["lo"])], { type: "Text/Plain" });
  log(
    "blob",
    blob.size,
    blob.type,
    await blob.slice(-3).text(),
    await blob.bytes(),
    new File([blob], "a.txt", { lastModified: 5 }).lastModified,
  );
  const bytes = new Blob(["abcdef"]).stream().getReader({ mode: "byob" });
  log("own buffer", await bytes.read(new Uint8Array(4)), await bytes.read(new Uint8Array(4)));
};
