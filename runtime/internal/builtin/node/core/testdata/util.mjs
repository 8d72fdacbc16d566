import util, {
  callbackify,
  isDeepStrictEqual,
  parseArgs,
  parseEnv,
  promisify,
  stripVTControlCharacters,
  styleText,
} from "node:util";
import types from "node:util/types";

export default async ({ log, attempt }) => {
  const holder = {
    base: 1,
    add: promisify(function (n, done) {
      done(n < 0 ? new RangeError("negative") : null, this.base + n);
    }),
  };
  for (const n of [2, -1]) await attempt("promisify", () => holder.add(n));
  log(
    "custom",
    await promisify(setTimeout)(1, "slept"),
    promisify(holder.add) === holder.add,
    promisify(function named() {}).name,
  );
  await attempt("not a function", () => promisify(1));
  for (const body of [async (n) => n, () => Promise.reject(null)]) {
    log("callbackify", await new Promise((resolve) => callbackify(body)(1, (...args) => resolve(args))));
  }
  function Child() {}
  util.inherits(Child, Map);
  log("small", new Child() instanceof Map, Child.super_ === Map, util.toUSVString("a\ud800😀"), util.types === types);

  const samples = [
    new Map(),
    new Set().values(),
    new WeakSet(),
    new Date(),
    /a/,
    new RangeError("r"),
    Promise.resolve(),
    new Proxy(new Date(), {}),
  ];
  samples.push(
    Object(1),
    Object(Symbol()),
    Buffer.alloc(1),
    new Float64Array(1),
    new DataView(new ArrayBuffer(1)),
    new ArrayBuffer(1),
  );
  samples.push(
    async () => {},
    function* () {},
    (function* () {})(),
    Object.create(Map.prototype),
    Object.create(Error.prototype),
    null,
    undefined,
    "s",
  );
  for (const value of samples)
    log(
      "types",
      Object.keys(types)
        .filter((name) => types[name](value))
        .sort(),
    );

  const always = { validateStream: false };
  log(
    "style",
    styleText(["bold", "bgBlueBright"], "a", always),
    styleText("grey", `a${styleText("red", "b", always)}c`, always),
  );
  await attempt("unknown style", () => styleText("sparkly", "a"));
  log("strip", stripVTControlCharacters("\x1b[1;31ma\x1b[0m\x1b]8;;https://a.test\x07b\x1b]8;;\x07\x1b[2K\x1b[?25lc"));

  const options = {
    all: { type: "boolean", short: "a" },
    file: { type: "string", short: "f", multiple: true },
    level: { type: "string", default: "1" },
  };
  for (const line of [
    "-af x --file=y -fz w -- -a",
    "--no-all --level 3",
    "--nope",
    "--file",
    "--all=1",
    "--file --all",
    "-",
    "-xy --z=1 --no-w",
  ]) {
    for (const strict of [true, false]) {
      await attempt(line, () =>
        parseArgs({
          args: line.split(" "),
          options,
          strict,
          allowPositionals: true,
          allowNegative: true,
          tokens: strict,
        }),
      );
    }
  }
  await attempt("positional", () => parseArgs({ args: ["x"] }));
  await attempt("bad option", () => parseArgs({ args: [], options: { x: { type: "number" } } }));
  log(
    "env",
    parseEnv("# note\r\nB = two words # note\r\n\r\nexport A=\"x\\ny\"\nC='multi\nline #1'\nD=\nE=a=b\nB2=1\nB2=2"),
  );
  for (const text of [' Text/HTML ; Charset="a\\"b;c" x; flag; charset=2;e=;q=""', "a/b;k=v w ", "a", "a/b c", "/b"]) {
    await attempt("mime", () =>
      [new util.MIMEType(text)].flatMap((type) => [type.essence, [...type.params], `${type}`]),
    );
  }
  log("equal", isDeepStrictEqual({ a: [1] }, { a: [1] }), isDeepStrictEqual({ a: 1 }, { a: "1" }));
};
