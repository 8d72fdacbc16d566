export default async ({ log, attempt }) => {
  const seen = [];
  async function* items() {
    try {
      yield 1;
      await null;
      yield* inner();
      yield 4;
    } finally {
      await null;
      seen.push("closed");
    }
  }
  async function* inner() {
    try {
      yield 2;
      yield Promise.resolve(3);
    } finally {
      await null;
      seen.push("inner closed");
    }
  }
  for await (const item of items()) if (seen.push(item) === 2) break;
  log("break", seen.splice(0));
  const eager = items();
  log(
    "calls queue",
    await Promise.all([eager.next(), eager.next(), eager.next(), eager.return("end"), eager.next()]),
    seen.splice(0),
  );
  const thrown = items();
  await thrown.next();
  await attempt("throw", () => thrown.throw(new RangeError()));
  log(
    "fromAsync",
    await Array.fromAsync(items(), async (n, i) => n * i),
    await Array.fromAsync({ length: 1, 0: Promise.resolve("a") }),
    seen.splice(0),
  );

  await attempt("using", async () => {
    await using stack = new AsyncDisposableStack();
    using plain = new DisposableStack();
    stack.defer(async () => seen.push("last"));
    stack.use(plain.move()).defer(() => {
      throw new RangeError();
    });
    stack.adopt("first", (value) => {
      seen.push(value, plain.disposed);
      throw new TypeError();
    });
  });
  log("disposed", seen.splice(0));

  const absent = {};
  log("optional call", { a: 1, ...absent.call?.(...[1]) }, [1, absent.a?.b(...[2])]);

  class Stack extends Array {
    #add = (item) => {
      return super.push(item);
    };
    size = this.#add(1);
  }
  log("super in a field", new Stack().size);

  const cells = new Int32Array(new SharedArrayBuffer(8));
  log(
    "atomics",
    Atomics.add(cells, 0, 2),
    Atomics.compareExchange(cells, 0, 2, 5),
    Atomics.wait(cells, 0, 0, 1),
    Atomics.wait(cells, 1, 0, 1),
  );
  const { get: sharedSize } = Object.getOwnPropertyDescriptor(SharedArrayBuffer.prototype, "byteLength");
  for (const buffer of [cells.buffer, new ArrayBuffer(1)]) await attempt("shared size", () => sharedSize.call(buffer));
  const { get: growable } = Object.getOwnPropertyDescriptor(SharedArrayBuffer.prototype, "growable");
  const { get: resizable } = Object.getOwnPropertyDescriptor(ArrayBuffer.prototype, "resizable");
  log("fixed in size", growable.call(cells.buffer), resizable.call(new ArrayBuffer(1)));
  log("weak", new WeakRef(seen).deref() === seen, new FinalizationRegistry(() => {}).unregister({}));
  await attempt("weak number", () => new WeakRef(1));

  const frames = (stack) =>
    stack
      .split("\n")
      .slice(0, 2)
      .map((line) => line.trim().replace(/\(.*[/\\](.*):\d+\)/, "$1"));
  function Failure() {
    this.name = "Failure";
    this.message = "why";
    Error.captureStackTrace(this, Failure);
  }
  log(
    "captureStackTrace",
    frames(
      (function caller() {
        return new Failure();
      })().stack,
    ),
    Error.stackTraceLimit,
  );
  const prepare = Error.prepareStackTrace;
  Error.prepareStackTrace = (_, [site]) => [
    site.getFunctionName(),
    site.getLineNumber(),
    site.getFileName().endsWith("syntax.mjs"),
  ];
  log(
    "prepareStackTrace",
    (function caller() {
      return new Failure();
    })().stack,
  );
  Error.prepareStackTrace = prepare;

  const TypedArray = Object.getPrototypeOf(Int8Array.prototype);
  await attempt("typed array tag", () =>
    [new Int8Array(), {}].map((value) =>
      Object.getOwnPropertyDescriptor(TypedArray, Symbol.toStringTag).get.call(value),
    ),
  );
};
