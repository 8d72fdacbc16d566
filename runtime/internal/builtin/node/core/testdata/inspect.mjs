import { Console } from "node:console";
import { Writable } from "node:stream";
import { format, formatWithOptions, inspect } from "node:util";
import { seeded } from "./random.js";

const withStack = (error, stack) => Object.assign(error, { stack });

export default ({ log }) => {
  class Point {
    x = 1;
  }
  const cycle = { name: "a", list: [] };
  cycle.list.push(cycle);
  const rejected = Promise.reject(3);
  rejected.catch(() => {});
  const holes = [1];
  holes[4] = 5;
  holes.length = 7;
  const values = [
    [undefined, null, -0, 1n, Symbol("s"), true],
    ["it's", `"it's"`, "`'\"", "\n\t\x01\x7f\\é😀\ud800"],
    "a long line of text\n".repeat(5),
    {
      "a-b": 1,
      [Symbol("k")]: 2,
      get g() {
        return 1;
      },
      set s(_) {},
      5: {},
    },
    { a: { b: { c: { d: 1 }, e: [1], f: new Point(), g: {} } } },
    [new Point(), Point, class Child extends Point {}, function named() {}, async () => {}, function* g() {}],
    [
      Object.create(null),
      Object.assign(Object.create(null), { a: 1 }),
      { [Symbol.toStringTag]: "own" },
      Math.max,
      JSON,
    ],
    [new Date(0), new Date(Number.NaN), /a/gi, Object(1), Object("s"), Object(2n)],
    [new Map([[{ a: 1 }, new Set([1, "b"])]]), new Set(), new WeakMap(), new (class Bag extends Set {})([1])],
    [new Uint16Array(2), Buffer.from("hi"), new ArrayBuffer(2), new DataView(new ArrayBuffer(1))],
    Buffer.alloc(52),
    new Function("return arguments")(1),
    [Promise.resolve(1), new Promise(() => {}), rejected],
    [
      holes,
      Object.assign([1], { extra: true }),
      Object.assign(() => {}, { p: 1 }),
      new (class List extends Array {})(1, 2),
    ],
    cycle,
    Array.from({ length: 120 }, (_, i) => i * i),
    Array.from({ length: 30 }, (_, i) => "漢x".repeat(i % 4)),
    { error: withStack(Object.assign(new Error("m", { cause: 1 }), { code: "E" }), "Error: m\n    at f (a.js:1:1)") },
    [withStack(new TypeError("bare"), ""), withStack(new (class OwnError extends Error {})("m"), "Error: m\n    at f")],
    {
      own: { [inspect.custom]: (depth, options) => `depth ${depth}\n${options.stylize("x", "special")}` },
      other: { [inspect.custom]: () => [1] },
    },
  ];
  for (const value of values) log("default", inspect(value));
  const sample = {
    b: [1234567.8912, "text", null],
    a: {
      c: {
        d: new Map([
          ["z", 1],
          ["y", 2],
        ]),
      },
    },
    get e() {
      return 1;
    },
  };
  const options = [
    { depth: 0 },
    { depth: null },
    { compact: false },
    { compact: true, breakLength: 30 },
    { compact: 1 },
    { sorted: true, depth: 5 },
  ];
  for (const each of [
    ...options,
    { colors: true },
    { getters: true },
    { maxArrayLength: 1, maxStringLength: 2 },
    { numericSeparator: true },
  ]) {
    log("options", each, inspect(sample, each));
  }
  log("positional", inspect([[1]], true, 0));

  const { below, list, pick, text } = seeded(5);
  const make = (depth) => {
    if (depth === 0 || below(4) === 0) return pick([below(10 ** below(6)), text(9, ["ab", " ", "c"]), null]);
    const items = list(depth === 1 ? 10 : 3, () => make(depth - 1));
    return below(2) ? items : Object.fromEntries(items.map((item, i) => [`key${i}`, item]));
  };
  for (let i = 0; i < 40; i++)
    log("layout", inspect(make(1 + below(4)), { depth: 4, breakLength: pick([40, 80, 120]) }));

  for (const value of [
    "7.5px",
    -0,
    2n,
    { a: { b: 1 } },
    [1],
    null,
    Symbol("s"),
    { toString: () => "own" },
    new Point(),
    new Date(0),
  ]) {
    log(
      "format",
      format("%s|%d|%i|%f|%O", value, value, value instanceof Date || value, value instanceof Date || value, value),
    );
  }
  log(
    "format",
    format("%j %j %c%% %x %s", { a: 1 }, cycle, "css"),
    format("100%%"),
    format(1, "%s", [2]),
    format("%o", [1], "more"),
    format(),
  );
  log("format", formatWithOptions({ colors: true }, "%s", 1, 2));

  const written = [];
  const own = new Console(
    new Writable({ decodeStrings: false, write: (line, _, done) => done(null, written.push(line)) }),
  );
  const { group, groupEnd, count } = own;
  group("outer");
  own.error("two\nlines", { a: 1 });
  groupEnd();
  for (const label of [undefined, "x", undefined]) count(label);
  own.assert(false, "%d failed", 1);
  own.dir({ a: { b: 1 } }, { depth: 0 });
  own.table([{ a: 1, b: "漢" }, { a: [1, 2] }, 7]);
  own.table(new Map([["k", 1]]));
  for (const line of written) log("console", line);
};
