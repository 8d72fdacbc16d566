import assert, { AssertionError } from "node:assert";
import strict from "node:assert/strict";

export default async ({ log, attempt }) => {
  const holds = (check) => {
    try {
      check();
      return true;
    } catch (error) {
      return error instanceof AssertionError ? false : error;
    }
  };
  const cycle = () => {
    const made = { n: 1 };
    return Object.assign(made, { self: made });
  };
  const symbol = Symbol("s");
  const pairs = [
    [1, "1"],
    [0, -0],
    [Number.NaN, Number.NaN],
    [null, undefined],
    ["a", ["a"]],
    [() => {}, () => {}],
    [
      { a: 1, b: [2] },
      { b: [2], a: 1 },
    ],
    [{ a: 1, b: 2 }, { a: 1 }],
    [{ a: undefined }, { b: undefined }],
    [{ a: 1 }, { a: "1" }],
    [
      [1, 2, 3],
      [1, 3],
    ],
    [
      [1, 2],
      [2, 1],
    ],
    [[], {}],
    [Object.create(null), {}],
    [new (class A {})(), {}],
    [{}, { [symbol]: 1 }],
    [new Date(1), new Date(1)],
    [new Date(1), new Date(2)],
    [/a/g, /a/i],
    [Object(1), Object(2)],
    [cycle(), cycle()],
    [new Error("a"), new Error("a")],
    [new Error("a"), new Error("b")],
    [new Error("a", { cause: 1 }), new Error("a", { cause: 2 })],
    [new Set([{ a: 1 }, 2]), new Set([2, { a: 1 }])],
    [new Set([1, 2]), new Set([1])],
    [new Set([1]), new Set(["1"])],
    [new Set([{ a: 1 }, { a: 2 }]), new Set([{ a: 1 }, { a: 1 }])],
    [
      new Map([
        [{}, 1],
        [{}, 2],
      ]),
      new Map([
        [{}, 2],
        [{}, 1],
      ]),
    ],
    [new Map([["k", 1]]), new Map([["k", 2]])],
    [new WeakMap(), new WeakMap()],
    [new URL("a:b"), new URL("a:c")],
    [Buffer.from("ab"), Buffer.from("ab")],
    [Buffer.from("a"), Uint8Array.of(97)],
    [Float32Array.of(0), Float32Array.of(-0)],
    [new ArrayBuffer(2), new ArrayBuffer(1)],
  ];
  const names = [
    "equal",
    "strictEqual",
    "deepEqual",
    "deepStrictEqual",
    "notDeepStrictEqual",
    "partialDeepStrictEqual",
  ];
  for (const [a, b] of pairs)
    log(
      "pair",
      a,
      b,
      names.filter((name) => holds(() => assert[name](a, b))),
    );

  const boom = () => {
    throw Object.assign(new RangeError("boom"), { code: 7 });
  };
  for (const expected of [
    undefined,
    RangeError,
    TypeError,
    /boom/,
    /no/,
    { code: 7, message: /^b/ },
    { code: "7" },
    () => true,
    () => 1,
  ]) {
    log(
      "throws",
      expected,
      holds(() => assert.throws(boom, expected)),
    );
  }
  log(
    "doesNotThrow",
    holds(() => assert.doesNotThrow(boom)),
    holds(() => assert.doesNotThrow(boom, TypeError)),
  );
  await attempt("rejects", () => assert.rejects(async () => boom(), RangeError));
  await attempt("fulfils", () => assert.rejects(Promise.resolve()));
  await attempt("no promise", () => assert.rejects(() => 1));
  await attempt("doesNotReject", () => assert.doesNotReject(async () => boom()));
  await attempt("own error", () => assert(0, new SyntaxError("s")));
  await attempt("one argument", () => assert.equal(1));

  const failures = [
    () => assert(0, "told"),
    () => assert.fail(),
    () => assert.equal(1, 2),
    () => strict.equal(1, "1"),
    () => strict.notEqual(1, 1),
    () => strict.deepEqual({ a: 1, b: 2, c: 3 }, { a: 1, b: 4, c: 3 }),
    () => assert.match("a", /b/),
    () => assert.ifError(new Error("e")),
    () => assert.throws(() => {}, TypeError),
  ];
  for (const fail of failures) {
    assert.throws(fail, ({ name, message, actual, expected, operator, generatedMessage }) => {
      log(name, message, actual, expected, operator, generatedMessage);
      return true;
    });
  }
  log("strict", strict === assert.strict, strict.strict === strict, assert.ok === assert);
};
