// Throwaway keys, and what Node signed with them.
const made = {
  rsa: {
    key: "MIICdgIBADANBgkqhkiG9w0BAQEFAASCAmAwggJcAgEAAoGBAMrsY3FhmkrORblXB1pAkrp0dm9OH21IMLNWB4dji0rE75DrZde7vTEBIaJZHyIe370QMOqwKhk/aEePCEqfsHhdKPXI1RztJV47HyPSfLCYvYZRxmwPx+dvJONp2889iwtqcWEHLTiCUUiGYy9FdfjIyv9sv0zH70VC7LickPzfAgMBAAECgYAmFnqP1H8OXWsu34vsv8QKpUN5ntM9QtiJQLOHEQMbFJ3WuKhT9tQK96hlfY7fa6YZKYnU8x3jwUgEbm9i+lg32X0Vlufrdozcw1GrU2/3UQOMvYXByiyMDR4BXHeM4O3+rdxRS+X6JpGRtCtGqV/C+Bg0kS/aAp3t7pEYe0hiYQJBAPg6qSGi9NnTfztSWW9SrILouGzMfYmsOfijb5dFp9CqCx8yNwX870D+LWncEqlBoO6EAqc0bONndrjFSAAAc28CQQDRRqRPgdswTZ56+SBGAFtY+KrTbAifaFzTd/kr88GQkqztQ01hH4Lez0gHF7EF4CIplekzauIsFMAbap4o4JWRAkEAhOCR7QmYXIpUz2KTsX3mDuWY49TLVsk09x41/BozbQW5kmeFANWXFYl6sfI2oxgYl9VevjbYGxsleF9S3X1gTQJAZ3e3sR+Q0TbvDfmx/Sob/8ciHlmhgb7FdkAwz4w6vVHncX7++O/tcl+lSuxpt2/zNABMRgGoRQcVW/jArZEsIQJAavJjhw5YkGz0p8UFCaBPqGdQCM0gHK9G34SbI2bAeuD3ndMOOj3bcPK4dQUglwjs6+AinBsRSm889YHtYDm12A==",
    signature:
      "f1kqkkg3BWKuU2lAT8sLFExhq+9ocjuZh5wwXJbkMu+LHVqZQm2m6Y2D5vehsyjT2nbM40Jv1754WaCLuzNQFuyV/OO6Exrt0nOIEUwl2uccZOZIZLejlbJWXdtQ9/BpBg542Su9ngIHP+KkyYsKi08wX7vCzmzf1Q0TW4UV+d8=",
  },
  ec: {
    key: "MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgaWfgmIDt+v0zDXlTl81L4ZOAv7u9OZJ90UfLAOjZaLyhRANCAAQutjGdHhxTYW7dStAcyIyapagQ+ds6K3Ky1zHDkPaZ+lLjijnaHxNYyY7s7BmBYnTgBrBeLUFA5ipuQVZbytum",
    signature: "aqMUnq7OSxN3V0z7tII0NnizwNDpvickEOWlrNTF9cxEG03tIcVyvMFTTDU06npzEBphTH51C/ps/cw9mft4Fw==",
  },
  ed: {
    key: "MC4CAQAwBQYDK2VwBCIEIOO+g89ia+kuBDedI1XCas+lDrBtgXCCmori4HQ+6NYT",
    signature: "eMBthBbXwXR6gV1KdBuZQoUj2gLgheTn8ytfM6+1Ut8ozaBX/O+EUq3bNcJEy5hsuT68Ca/5yXfas5OgxyvOCw==",
  },
};

export default async ({ log, attempt }) => {
  const { subtle } = crypto;
  const hex = (buffer) => Buffer.from(buffer).toString("hex");
  const sorted = (object) => Object.fromEntries(Object.entries(object).sort());
  const [data, iv] = [Buffer.from("data"), new Uint8Array(16).fill(7)];
  for (const name of ["sha-1", "SHA-256", { name: "SHA-512" }, "MD5"])
    await attempt("digest", async () => hex(await subtle.digest(name, data)));

  const mac = await subtle.importKey("raw", iv, { name: "HMAC", hash: "SHA-256" }, true, ["sign", "verify"]);
  const signature = await subtle.sign("HMAC", mac, data);
  log(
    "hmac",
    hex(signature),
    await subtle.verify("HMAC", mac, signature, data),
    await subtle.verify("HMAC", mac, signature, iv),
    sorted(mac.algorithm),
    sorted(await subtle.exportKey("jwk", mac)),
  );
  await attempt("wrong usage", () => subtle.encrypt({ name: "AES-CBC", iv }, mac, data));
  await attempt("bad usages", () => subtle.importKey("raw", iv, "AES-GCM", true, ["sign"]));
  await attempt("bad length", () => subtle.importKey("raw", data, "AES-GCM", true, ["encrypt"]));

  const base = (name) => subtle.importKey("raw", data, name, false, ["deriveBits", "deriveKey"]);
  log(
    "hkdf",
    hex(await subtle.deriveBits({ name: "HKDF", hash: "SHA-256", salt: iv, info: data }, await base("HKDF"), 64)),
  );
  for (const algorithm of [
    { name: "AES-GCM", iv, additionalData: data },
    { name: "AES-GCM", iv: iv.slice(4), tagLength: 96 },
    { name: "AES-CBC", iv },
    { name: "AES-CTR", counter: iv, length: 64 },
  ]) {
    const key = await subtle.deriveKey(
      { name: "PBKDF2", hash: "SHA-1", salt: iv, iterations: 9 },
      await base("PBKDF2"),
      { ...algorithm, length: 256 },
      false,
      ["encrypt", "decrypt", "wrapKey", "unwrapKey"],
    );
    const sealed = await subtle.encrypt(algorithm, key, data);
    const unwrapped = await subtle.unwrapKey(
      "jwk",
      await subtle.wrapKey("jwk", mac, key, algorithm),
      key,
      algorithm,
      mac.algorithm,
      true,
      ["sign"],
    );
    log(
      algorithm.name,
      hex(sealed),
      hex(await subtle.decrypt(algorithm, key, sealed)),
      hex(await subtle.exportKey("raw", unwrapped)),
    );
    await attempt("tampered", async () => hex(await subtle.decrypt(algorithm, key, new Uint8Array(sealed).reverse())));
  }

  for (const [{ key, signature }, algorithm] of [
    [made.rsa, { name: "RSA-PSS", saltLength: 32 }],
    [made.rsa, { name: "RSASSA-PKCS1-v1_5" }],
    [made.ec, { name: "ECDSA", namedCurve: "P-256" }],
    [made.ed, { name: "Ed25519" }],
  ]) {
    algorithm.hash = "SHA-256";
    const jwk = await subtle.exportKey(
      "jwk",
      await subtle.importKey("pkcs8", Buffer.from(key, "base64"), algorithm, true, ["sign"]),
    );
    const { d, p, q, dp, dq, qi, key_ops, ...shared } = jwk;
    const [own, open] = [
      await subtle.importKey("jwk", jwk, algorithm, false, ["sign"]),
      await subtle.importKey("jwk", shared, algorithm, true, ["verify"]),
    ];
    const fresh = await subtle.sign(algorithm, own, data);
    log(algorithm.name, sorted(jwk), sorted(open.algorithm), hex(await subtle.exportKey("spki", open)));
    log(
      "verifies",
      await subtle.verify(algorithm, open, Buffer.from(signature, "base64"), data),
      await subtle.verify(algorithm, open, fresh, data),
      await subtle.verify(algorithm, open, fresh, iv),
    );
    await attempt("kept", () => subtle.exportKey("pkcs8", own).catch((error) => error.message));
  }
  await attempt("no key", () => subtle.importKey("spki", data, "Ed25519", true, ["verify"]));

  for (const algorithm of [{ name: "ECDH", namedCurve: "P-384" }, { name: "X25519" }]) {
    const [a, b] = [
      await subtle.generateKey(algorithm, false, ["deriveBits"]),
      await subtle.generateKey(algorithm, false, ["deriveBits"]),
    ];
    const received = await subtle.importKey("raw", await subtle.exportKey("raw", b.publicKey), algorithm, true, []);
    const agree = async (own, other) =>
      hex(await subtle.deriveBits({ ...algorithm, public: other }, own.privateKey, 256));
    log(
      algorithm.name,
      (await agree(a, received)) === (await agree(b, a.publicKey)),
      a.privateKey.usages,
      a.publicKey.usages,
    );
  }
  const oaep = { name: "RSA-OAEP", modulusLength: 1024, publicExponent: new Uint8Array([1, 0, 1]), hash: "SHA-256" };
  const pair = await subtle.generateKey(oaep, true, ["encrypt", "decrypt"]);
  log("oaep", hex(await subtle.decrypt(oaep, pair.privateKey, await subtle.encrypt(oaep, pair.publicKey, data))));
};
