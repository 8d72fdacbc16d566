import { Buffer as Imported, isAscii, isUtf8, SlowBuffer, transcode } from "node:buffer";
import { seeded } from "./random.js";

export default async ({ log, attempt }) => {
  const b = Buffer.from("héllo wörld");
  log(
    "class",
    Imported === Buffer,
    b instanceof Uint8Array,
    b instanceof Buffer,
    Buffer.isBuffer(new Uint8Array(1)),
    `${b}`,
    b.map((x) => x + 1),
  );
  const { text, list, pick } = seeded(2);
  const encodings = ["utf8", "UTF-16LE", "latin1", "ascii", "base64", "base64url", "hex"];
  for (let i = 0; i < 40; i++) {
    const bytes = Buffer.from(list(7, () => pick([0x41, 0x80, 0xbf, 0xc3, 0xe2, 0x82, 0xed, 0xa0, 0xf0, 0x9f, 0xff])));
    log("decode", isUtf8(bytes), isAscii(bytes), ...encodings.map((name) => bytes.toString(name)));
    const source = text(7, ["a", "F", "0", "9", "-", "/", " ", "\n", "é"]);
    log(
      "encode",
      source,
      ...encodings.map((name) => `${Buffer.from(source, name).toString("hex")} ${Buffer.byteLength(source, name)}`),
    );
  }
  log(
    "surrogates",
    Buffer.from("\ud800😀"),
    Buffer.from("\ud800", "ucs2"),
    Buffer.from("YQ==YQ==", "base64"),
    Buffer.from("\ufeffa").toString(),
  );
  const memory = new Uint8Array([1, 2, 3, 4]);
  const shared = Buffer.from(memory.buffer, 1, 2);
  const copied = Buffer.from(memory);
  shared.slice(1)[0] = 9;
  log("sharing", memory, shared, copied, shared.subarray(-1), Buffer.copyBytesFrom(new Uint16Array([1, 258]), 1));
  log(
    "from",
    Buffer.from([257, -1, "3"]),
    Buffer.from(JSON.parse(JSON.stringify(shared))),
    Buffer.from(new String("s")),
    Buffer.of(1),
  );
  log(
    "alloc",
    Buffer.alloc(5, "ab"),
    Buffer.alloc(3, "aGk=", "base64"),
    Buffer.alloc(4).fill(7, 1, 3),
    Buffer.alloc(3, shared),
  );
  log(
    "concat",
    Buffer.concat([shared, memory]),
    Buffer.concat([shared, memory], 3),
    Buffer.concat([shared], 3),
    Buffer.concat([]),
  );
  log(
    "ranges",
    b.toString("utf8", 3),
    b.toString("utf8", -3, 1),
    b.toString("utf8", 5, 2),
    b.toString(undefined, 0, 99),
  );
  for (const wanted of ["l", "ö", 0x6c, Buffer.from("rl"), "", "z"]) {
    log(
      "search",
      ...[undefined, 4, -3, 99, -99].flatMap((at) => [b.indexOf(wanted, at), b.lastIndexOf(wanted, at)]),
      b.includes(wanted),
    );
  }
  const out = Buffer.alloc(8);
  log("write", out.write("€€€"), out.write("ff", 7, "hex"), out.write("abc", 1, 1), out, b.copy(out, 5, 3), out);
  log(
    "compare",
    b.equals(Buffer.from(b)),
    b.compare(out),
    Buffer.compare(out, b),
    b.compare(b, 3, 4, 4, 5),
    out.swap16(),
    out.swap64(),
  );
  const numbers = {
    Int8: -2,
    UInt8: 200,
    Int16LE: -300,
    Uint16BE: 65000,
    Int32BE: -70000,
    UInt32LE: 4e9,
    FloatLE: 1.5,
    DoubleBE: Math.PI,
  };
  for (const [name, value] of Object.entries({ ...numbers, BigInt64LE: -5n, BigUInt64BE: 2n ** 64n - 1n })) {
    log(name, out.fill(0)[`write${name}`](value), out, out[`read${name}`]());
  }
  log(
    "variable",
    out.writeIntBE(-(2 ** 40) - 3, 1, 6),
    out.readIntBE(1, 6),
    out.readUIntLE(1, 5),
    out.writeUIntLE(0x123456, 0, 3),
    out,
  );
  log("undocumented", out.utf8Write("é", 1), out.latin1Slice(1, 3), out.hexSlice());
  log("SlowBuffer", SlowBuffer.prototype instanceof Uint8Array, new SlowBuffer(2).fill(1));
  log("transcode", transcode(Buffer.from("é€"), "utf8", "latin1"), transcode(Buffer.from("é"), "utf8", "utf16le"));
  const faults = [
    () => Buffer.from(1),
    () => Buffer.from("a", "nope"),
    () => Buffer.from(memory.buffer, 9),
    () => Buffer.alloc(-1),
    () => Buffer.alloc("1"),
    () => Buffer.alloc(2, "zz", "hex"),
    () => Buffer.concat(["a"]),
    () => Buffer.byteLength(1),
    () => out.readInt32LE(5),
    () => shared.readInt32LE(),
    () => out.writeUInt8(256),
    () => out.writeBigInt64BE(2n ** 63n),
    () => out.write("a", 9),
    () => b.swap16(),
    () => b.equals("a"),
  ];
  for (const [i, fault] of faults.entries()) await attempt(`fault ${i}`, fault);
};
