import crypto, {
  createCipheriv,
  createDecipheriv,
  createHash,
  createHmac,
  createPrivateKey,
  createPublicKey,
} from "node:crypto";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { certificate, keys } from "./made-by-node.js";
import { seeded } from "./random.js";

const hex = (data) => Buffer.from(data).toString("hex");

export default async ({ log, attempt }) => {
  for (const name of ["md5", "sha1", "SHA-256", "RSA-SHA384", "sha512", "sha512-256", "sha3-256"]) {
    log(
      name,
      createHash(name).update("é").update("ff", "hex").digest("base64url"),
      createHmac(name, "key").update("a").digest("hex"),
    );
  }
  const running = createHash("sha256").update(new Uint16Array([1]));
  log(
    "copy",
    running.copy().digest("hex"),
    running.update("b").digest(),
    crypto.hash("sha1", "a"),
    crypto.hash("md5", "a", "buffer"),
  );
  await attempt("finalized", () => running.update("c"));
  await attempt("data", () => createHash("md5").update(1));
  await attempt("digest", () => createHmac("nope", "k"));
  const piped = createHash("md5");
  await pipeline(Readable.from(["a", "b"]), piped);
  log(
    "as streams",
    piped instanceof Readable,
    piped.digest("hex"),
    createHash("md5").setEncoding("hex").end("ab").read(),
  );

  const filled = crypto.randomFillSync(new Uint32Array(6), 1, 4);
  log(
    "random",
    filled[0],
    filled[5],
    filled.some(Boolean),
    (await promisify(crypto.randomBytes)(5)).length,
    crypto.randomBytes(0),
  );
  log("integers", [...new Set(Array.from({ length: 200 }, () => crypto.randomInt(-1, 2)))].sort());
  log(
    "uuid",
    /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()),
    crypto.randomUUIDv7()[14],
  );
  await attempt("empty range", () => crypto.randomInt(1, 1));
  for (const other of ["ab", "ac", "a"])
    await attempt("timingSafeEqual", () => crypto.timingSafeEqual(Buffer.from("ab"), Buffer.from(other)));

  log(
    "pbkdf2",
    hex(crypto.pbkdf2Sync("p", "s", 10, 20, "sha256")),
    hex(await promisify(crypto.pbkdf2)("p", "s", 3, 8, "sha1")),
  );
  log(
    "scrypt",
    hex(crypto.scryptSync("p", "s", 16, { N: 16, r: 2 })),
    hex(await promisify(crypto.scrypt)("p", "s", 8, { cost: 4 })),
  );
  log("hkdf", hex(crypto.hkdfSync("sha256", crypto.createSecretKey("k"), "s", "i", 12)));

  const { below, list } = seeded(6);
  const bytes = (length) => Buffer.from(Array.from({ length }, () => below(256)));
  const ciphers = [
    ["aes-128-cbc", 16, 16],
    ["aes-192-ctr", 24, 16],
    ["aes-256-ecb", 32, 0],
    ["aes-256-gcm", 32, 12],
    ["aes-128-gcm", 16, 16],
  ];
  for (const [name, keyLength, ivLength] of [...ciphers, ["chacha20-poly1305", 32, 12]]) {
    for (let round = 0; round < 4; round++) {
      const [key, iv, parts] = [bytes(keyLength), bytes(ivLength), list(4, () => bytes(below(3) * 8))];
      const [cipher, decipher] = [createCipheriv(name, key, iv), createDecipheriv(name, key, iv)];
      const authenticates = /gcm|poly/.test(name);
      if (authenticates) for (const each of [cipher, decipher]) each.setAAD(Buffer.from("header"));
      const sealed = [...parts.map((part) => cipher.update(part, null, "base64")), cipher.final("base64")];
      if (authenticates) decipher.setAuthTag(cipher.getAuthTag());
      const opened = decipher.update(sealed.join(""), "base64", "hex") + decipher.final("hex");
      log(name, sealed, authenticates && hex(cipher.getAuthTag()), opened === hex(Buffer.concat(parts)));
    }
  }
  const [key, iv] = [bytes(16), bytes(16)];
  const through = await pipeline(
    Readable.from(["a", "b"]),
    createCipheriv("aes128", key, iv),
    createDecipheriv("aes128", key, iv),
    buffer,
  );
  log("cipher streams", `${through}`);
  const opening = (name, data, tag) => () => {
    const decipher = createDecipheriv(name, key, iv);
    if (tag) decipher.setAuthTag(tag);
    return [decipher.update(data), decipher.final()];
  };
  await attempt("bad padding", opening("aes-128-cbc", bytes(16)));
  await attempt("short block", opening("aes-128-cbc", bytes(5)));
  await attempt("wrong tag", opening("aes-128-gcm", bytes(5), bytes(16)));
  await attempt("empty tag", opening("aes-128-gcm", bytes(5), bytes(0)));
  await attempt("no tag", opening("aes-128-gcm", bytes(5)));
  await attempt("key length", () => createCipheriv("aes-256-cbc", key, iv));
  await attempt("iv length", () => createCipheriv("aes-128-cbc", key, bytes(3)));
  await attempt("cipher name", () => createCipheriv("rot13", key, iv));

  const message = Buffer.from("message");
  const loaded = {};
  for (const [kind, { jwk, signature }] of Object.entries(keys)) {
    const own = createPrivateKey({ key: jwk, format: "jwk" });
    const pem = own.export({ format: "pem", type: "pkcs8" });
    const shared = createPublicKey(pem.replaceAll("\n", "\r\n"));
    const der = shared.export({ format: "der", type: "spki" });
    loaded[kind] = own;
    log(
      kind,
      own.type,
      shared.type,
      own.asymmetricKeyType,
      shared.asymmetricKeyDetails,
      crypto.hash("md5", pem),
      hex(der),
    );
    log("round trips", createPublicKey({ key: der, format: "der", type: "spki" }).equals(shared), own.equals(shared));
    log(
      "jwk",
      Object.entries(own.export({ format: "jwk" })).every(([name, value]) => jwk[name] === value),
      Object.keys(shared.export({ format: "jwk" })).sort(),
    );
    if (!signature) continue;
    const digest = kind === "ed25519" ? null : "sha256";
    const ours = crypto.sign(digest, message, pem);
    const verdicts = [message, Buffer.from("other")].map((data) =>
      crypto.verify(digest, data, shared, Buffer.from(signature, "base64")),
    );
    log(
      "signatures",
      verdicts,
      crypto.verify(digest, message, shared, ours),
      kind === "ec" || ours.toString("base64") === signature,
    );
    await attempt("public cannot sign", () => crypto.sign(digest, message, shared));
  }
  const pss = {
    key: loaded.rsa.export({ format: "pem", type: "pkcs1" }),
    padding: crypto.constants.RSA_PKCS1_PSS_PADDING,
  };
  log("pss", crypto.createVerify("RSA-SHA256").end("message").verify(pss, keys.rsa.pss, "base64"));
  const fixed = { key: loaded.ec.export({ format: "pem", type: "sec1" }), dsaEncoding: "ieee-p1363" };
  const signed = crypto.createSign("sha256").update("message").sign(fixed);
  log("p1363", signed.length, crypto.verify("sha256", message, fixed, signed));
  for (const sealed of [Buffer.from(keys.rsa.encrypted, "base64"), crypto.publicEncrypt(loaded.rsa, message)]) {
    log("oaep", `${crypto.privateDecrypt(loaded.rsa, sealed)}`);
  }
  for (const own of [loaded.ec, loaded.x25519])
    log("agreed", hex(crypto.diffieHellman({ privateKey: own, publicKey: createPublicKey(own) })));
  const pair = await promisify(crypto.generateKeyPair)("ec", {
    namedCurve: "secp384r1",
    publicKeyEncoding: { format: "pem", type: "spki" },
  });
  log(
    "generated",
    createPublicKey(pair.privateKey).equals(createPublicKey(pair.publicKey)),
    crypto.generateKeySync("aes", { length: 128 }).symmetricKeySize,
  );
  const [alice, bob] = [crypto.createECDH("prime256v1").setPrivateKey("0102", "hex"), crypto.createECDH("prime256v1")];
  const secret = alice.computeSecret(bob.generateKeys("hex"), "hex");
  log("ecdh", alice.getPublicKey("hex", "compressed"), secret.equals(bob.computeSecret(alice.getPublicKey())));
  await attempt("not a point", () => alice.computeSecret(Buffer.alloc(65, 4)));
  const parsed = new crypto.X509Certificate(certificate);
  for (const name of [
    "subject",
    "issuer",
    "subjectAltName",
    "serialNumber",
    "validFrom",
    "validTo",
    "fingerprint",
    "ca",
  ])
    log(name, parsed[name]);
  log(
    "certificate",
    `${new crypto.X509Certificate(parsed.raw)}` === certificate,
    parsed.verify(parsed.publicKey),
    parsed.verify(createPublicKey(loaded.ec)),
  );
  await attempt("not a certificate", () => new crypto.X509Certificate("nonsense"));
  await attempt("not a key", () => createPrivateKey("nonsense"));
  await attempt("scrypt memory", () => crypto.scryptSync("p", "s", 8, { N: 2 ** 20 }));
};
