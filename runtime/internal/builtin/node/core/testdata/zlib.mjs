import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { compressed } from "./made-by-node.js";
import { seeded } from "./random.js";

export default async ({ log, attempt }) => {
  const { below, list, text } = seeded(7);
  const upper = (name) => name[0].toUpperCase() + name.slice(1);
  const pairs = { gzip: "gunzip", deflate: "inflate", deflateRaw: "inflateRaw", brotliCompress: "brotliDecompress" };
  for (const [pack, unpack] of Object.entries(pairs)) {
    const fromNode = Buffer.from(compressed[pack], "base64");
    const bytewise = await pipeline(
      Readable.from([...fromNode].map((byte) => Buffer.of(byte))),
      zlib[`create${upper(unpack)}`](),
      buffer,
    );
    log(unpack, `${zlib[`${unpack}Sync`](fromNode)}` === "héllo ".repeat(50), bytewise.length);
    for (let round = 0; round < 3; round++) {
      const parts = list(5, () => text(9, ["ab", "c", "é"]).repeat(below(3000)));
      const packed = await pipeline(
        Readable.from(parts),
        zlib[`create${upper(pack)}`]({ level: below(10), params: { 1: 2 } }),
        buffer,
      );
      log("round trip", `${await promisify(zlib[unpack])(packed)}` === parts.join(""));
    }
    log("trailing", zlib[`${unpack}Sync`](Buffer.concat([fromNode, Buffer.alloc(4)])).length);
    log("empty", zlib[`${unpack}Sync`](zlib[`${pack}Sync`]("")));
    await attempt("cut short", () => zlib[`${unpack}Sync`](fromNode.subarray(0, -5)));
    await attempt("nothing", () => zlib[`${unpack}Sync`](""));
  }
  log(
    "zstd",
    zlib.zstdDecompressSync(Buffer.from(compressed.zstdCompress, "base64")).length,
    zlib.zstdDecompressSync(zlib.zstdCompressSync("")),
  );
  log(
    "zstd streams",
    `${await pipeline(Readable.from(["a", "b"]), zlib.createZstdCompress(), zlib.createZstdDecompress(), buffer)}`,
  );
  const gzipped = zlib.gzipSync("ab");
  log(
    "members",
    `${zlib.unzipSync(Buffer.concat([gzipped, gzipped, Buffer.alloc(3)]))}`,
    `${zlib.unzipSync(zlib.deflateSync("z"))}`,
  );
  log("lenient", `${zlib.gunzipSync(gzipped.subarray(0, -4), { finishFlush: zlib.constants.Z_SYNC_FLUSH })}`);
  const dictionary = Buffer.from("words");
  await attempt("dictionary", () => `${zlib.inflateSync(zlib.deflateSync("words", { dictionary }), { dictionary })}`);
  await attempt("no dictionary", () => zlib.inflateSync(zlib.deflateSync("words", { dictionary })));
  await attempt("not gzip", () => pipeline(Readable.from(["this is not gzip"]), zlib.createGunzip(), buffer));
  await attempt("level", () => zlib.gzipSync("", { level: 12 }));
  await attempt("input", () => zlib.gzipSync(1));

  log(
    "blocking",
    `${new zlib.Gunzip()._processChunk(new zlib.Gzip()._processChunk(dictionary, zlib.Z_FINISH), zlib.Z_FINISH)}`,
  );

  const large = zlib.gzipSync(Buffer.alloc(4_000_000));
  await attempt("limit", () => zlib.gunzipSync(large, { maxOutputLength: 1000 }));
  const unread = zlib.createGunzip().end(large);
  await new Promise((resolve) => unread.once("readable", () => setImmediate(resolve)));
  log("backpressure", unread.readableLength < 200_000, (await buffer(unread)).length);

  const [packer, unpacker] = [zlib.createGzip(), new zlib.Gunzip()];
  packer.pipe(unpacker);
  packer.write("early");
  packer.flush();
  log("flush", `${await new Promise((resolve) => unpacker.once("data", resolve))}`, packer.bytesWritten);
  for (const stream of [packer, unpacker]) stream.close();
  log(
    "small",
    zlib.crc32("b", zlib.crc32("a")),
    zlib.codes[-3],
    zlib.Z_SYNC_FLUSH,
    zlib.constants.BROTLI_PARAM_SIZE_HINT,
    zlib.constants.Z_RLE,
  );

  // pngjs inflates through the handle.
  const [inflater, packed, pieces] = [new zlib.Inflate(), zlib.deflateSync("row ".repeat(10000)), []];
  for (let [room, left] = [0, packed.length]; room === 0; ) {
    const [output, size] = [inflater._outBuffer, inflater._chunkSize];
    const state = inflater._handle.writeSync(
      zlib.Z_FINISH,
      packed,
      packed.length - left,
      left,
      output,
      inflater._outOffset,
      size,
    );
    [room, left] = state ?? inflater._writeState;
    pieces.push(output.toString("latin1", 0, size - room));
  }
  log("through the handle", pieces.length, pieces.join("") === "row ".repeat(10000));
};
