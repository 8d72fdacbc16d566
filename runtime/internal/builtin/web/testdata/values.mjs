export default async ({ log, attempt }) => {
  const bytes = (...list) => new Uint8Array(list);
  const points = (text) => Array.from(text, (c) => c.codePointAt(0).toString(16)).join(" ");
  log("encode", new TextEncoder().encode("aé😀\ud800"), new TextEncoder().encode());
  log("encodeInto", new TextEncoder().encodeInto("a😀😀", new Uint8Array(7)));
  const streaming = new TextDecoder();
  log(
    "stream",
    [0xef, 0xbb, 0xbf, 0xf0, 0x9f, 0x98, 0x80, 0xe2].map((b) => streaming.decode(bytes(b), { stream: true })),
    streaming.decode(),
  );
  log("replacement", points(new TextDecoder().decode(bytes(0xf0, 0x9f, 0x41, 0xc0, 0xed, 0xa0, 0x80))));
  log("BOM kept", points(new TextDecoder("utf8", { ignoreBOM: true }).decode(bytes(0xef, 0xbb, 0xbf))));
  await attempt("fatal", () => new TextDecoder("utf-8", { fatal: true }).decode(bytes(0xff)));
  await attempt("real U+FFFD", () => points(new TextDecoder("utf-8", { fatal: true }).decode(bytes(0xef, 0xbf, 0xbd))));
  for (const [label, data] of [
    ["UTF-16", [0xff, 0xfe, 0x41, 0]],
    ["latin1", [0xe9]],
    ["sjis", [0x93, 0xfa]],
    ["gbk", [0xd6, 0xd0]],
    ["none", []],
  ]) {
    await attempt(label, () => [new TextDecoder(label).encoding, new TextDecoder(label).decode(bytes(...data).buffer)]);
  }
  await attempt("decode text", () => new TextDecoder().decode("text"));
  for (const text of ["aGk=", "aGk", " a G\nk= ", "/w==", "a", "aGk==", "a=Gk", "é"])
    await attempt(`atob ${JSON.stringify(text)}`, () => atob(text));
  for (const text of ["", "hé", "€"]) await attempt(`btoa ${text}`, () => btoa(text));

  const source = {
    list: Object.assign([1], { 2: 3 }),
    date: new Date(5),
    re: /a/gi,
    map: new Map([[{}, new Set([1n])]]),
    view: bytes(1, 2, 3).subarray(1),
    u: undefined,
  };
  source.self = source;
  const copy = structuredClone(source);
  log("clone", copy, copy.self === copy, copy.list !== source.list, 1 in copy.list, copy.view.byteOffset);
  log(
    "clone instance",
    structuredClone(
      new (class {
        a = 1;
        get b() {
          return 2;
        }
      })(),
    ),
    structuredClone(JSON.parse('{"__proto__":1}')),
  );
  const error = structuredClone(new RangeError("far", { cause: { n: 1 } }));
  log("clone error", error, error.message, error.cause);
  for (const value of [() => {}, Symbol("s"), new WeakMap(), Promise.resolve()])
    await attempt("uncloneable", () => structuredClone({ value }));
  const moved = new ArrayBuffer(4);
  log("transfer", structuredClone(moved, { transfer: [moved] }).byteLength, moved.byteLength);

  log("uuid", /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()));
  log("random", crypto.getRandomValues(new Uint32Array(8)).some(Boolean));
  await attempt("random floats", () => crypto.getRandomValues(new Float32Array(1)));
  await attempt("random quota", () => crypto.getRandomValues(new Uint8Array(65537)));
};
