const [i32, i64, f64, externref, funcref] = [0x7f, 0x7e, 0x7c, 0x6f, 0x70];
const sized = (...bytes) => [bytes.flat(9).length, bytes];
const text = (name) => sized([...new TextEncoder().encode(name)]);
const section = (id, ...items) => [id, sized(items.length, items)];
const type = (params, results) => [0x60, sized(params), sized(results)];
const body = (...code) => sized(0, code, 0x0b);
const get = (n) => [0x20, n];

const code = new Uint8Array(
  [
    0,
    0x61,
    0x73,
    0x6d,
    1,
    0,
    0,
    0,
    section(1, type([i32], [i32]), type([i64, f64], [f64, i64]), type([externref], [externref]), type([], [])),
    section(
      2,
      [text("env"), text("back"), 0, 0],
      [text("env"), text("memory"), 2, 1, 1, 3],
      [text("other"), text("base"), 3, i32, 0],
    ),
    section(3, 0, 1, 2, 3, 0, 0),
    section(4, [funcref, 0, 2], [externref, 0, 1]),
    section(6, [i32, 1, 0x41, 5, 0x0b]),
    section(
      7,
      ...["call", "swap", "same", "trap", "load", "grow"].map((name, i) => [text(name), 0, i + 1]),
      [text("functions"), 1, 0],
      [text("objects"), 1, 1],
      [text("counter"), 3, 1],
    ),
    section(9, [0, 0x41, 1, 0x0b, 1, 5]),
    section(
      10,
      body(get(0), 0x10, 0, 0x23, 0, 0x6a),
      body(get(1), get(0)),
      body(get(0)),
      body(0),
      body(get(0), 0x2d, 0, 0),
      body(get(0), 0x40, 0),
    ),
  ].flat(9),
);

// How Emscripten turns a JavaScript function into one that a table takes.
const wrapper = new Uint8Array(
  [
    [...code.slice(0, 8)],
    section(1, type([i32], [i32])),
    section(2, [text("e"), text("f"), 0, 0]),
    section(7, [text("f"), 0, 0]),
  ].flat(9),
);

export default async ({ log, attempt }) => {
  const memory = new WebAssembly.Memory({ initial: 1, maximum: 3 });
  const back = (n) => {
    if (n < 0) throw new URIError();
    return n > 0 ? exports.call(n - 1) : 0;
  };
  const imports = { env: { back, memory }, other: { base: -100 } };
  const {
    module,
    instance: { exports },
  } = await WebAssembly.instantiate(code, imports);
  log(
    "outline",
    WebAssembly.Module.imports(module),
    WebAssembly.Module.exports(module).slice(-3),
    WebAssembly.validate(code),
    WebAssembly.validate(code.slice(0, 20)),
  );
  log(
    "calls",
    exports.call(2),
    exports.swap(2n ** 63n, 0.5),
    exports.same(imports) === imports,
    ["é", null, undefined].map((value) => exports.same(value)),
  );
  await attempt("throw from an import", () => exports.call(-1));
  await attempt("number for i64", () => exports.swap(1, 1));
  log(
    "trap",
    await Promise.try(exports.trap).catch((error) => [error.name, error instanceof WebAssembly.RuntimeError]),
  );

  const before = new Uint8Array(memory.buffer);
  before[9] = 200;
  log(
    "memory",
    exports.load(9),
    memory.buffer === before.buffer,
    exports.grow(1),
    before.byteLength,
    memory.grow(1),
    memory.buffer.byteLength,
    new Uint8Array(memory.buffer)[9],
  );
  await attempt("too far", () => memory.grow(1));

  exports.counter.value += 1;
  log(
    "globals",
    exports.counter.value,
    new WebAssembly.Global({ value: "i64" }, -300n).value,
    new WebAssembly.Global({ value: "f32" }, 0.5) + 1,
  );
  exports.objects.set(exports.objects.grow(2), imports);
  log(
    "tables",
    exports.objects.length,
    exports.objects.get(1) === imports,
    exports.functions.get(0),
    exports.functions.get(1)(9),
  );
  await attempt("outside", () => exports.functions.get(2));
  const mine = new WebAssembly.Table({ element: "anyfunc", initial: 70 });
  const double = (n) => 2 * n;
  mine.set(0, exports.swap);
  mine.set(69, new WebAssembly.Instance(new WebAssembly.Module(wrapper), { e: { f: double } }).exports.f);
  exports.functions.set(0, exports.load);
  log("functions in tables", mine.get(0)(1n, 2), mine.get(1), mine.get(69)(21), exports.functions.get(0)(9));
  mine.set(0, null);
  log("cleared", mine.get(0));
  await attempt("a plain function", () => mine.set(0, double));
  const noted = new WebAssembly.Module(
    new Uint8Array([[...wrapper], 0, sized(text("note"), 1, 2), 0, sized(text("note"), 3)].flat(9)),
  );
  for (const name of ["note", "other"]) {
    log(
      name,
      WebAssembly.Module.customSections(noted, name).map((buffer) => new Uint8Array(buffer)),
    );
  }

  await attempt("not WebAssembly", () => WebAssembly.compile(new Uint8Array(9)));
  await attempt("no imports", () => new WebAssembly.Instance(module));
  await attempt("wrong import", () => new WebAssembly.Instance(module, { ...imports, env: { back, memory: back } }));
  await attempt(
    "wrong memory",
    () =>
      new WebAssembly.Instance(module, {
        ...imports,
        env: { back, memory: new WebAssembly.Memory({ initial: 0, maximum: 0 }) },
      }),
  );
};
