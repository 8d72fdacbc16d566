import { membersOf, withLazy } from "./internal/lazy.ts";

const from = (file: string, names: string[]) => membersOf(() => require(`./crypto/${file}.ts`), names);

export default withLazy(
  { getRandomValues: (array: Uint8Array<ArrayBuffer>) => crypto.getRandomValues(array), getFips: () => 0 },
  {
    webcrypto: () => crypto,
    subtle: () => crypto.subtle,
    ...from("constants", ["constants"]),
    ...from("hash", ["Hash", "Hmac", "createHash", "createHmac", "getHashes", "hash"]),
    ...from("random", [
      "randomBytes",
      "randomFill",
      "randomFillSync",
      "randomInt",
      "randomUUID",
      "randomUUIDv7",
      "timingSafeEqual",
    ]),
    ...from("derive", ["hkdf", "hkdfSync", "pbkdf2", "pbkdf2Sync", "scrypt", "scryptSync"]),
    ...from("cipher", ["Cipheriv", "Decipheriv", "createCipheriv", "createDecipheriv", "getCiphers"]),
    ...from("certificate", ["X509Certificate"]),
    ...from("ecdh", ["ECDH", "createECDH", "getCurves"]),
    ...from("keys", ["KeyObject", "createPrivateKey", "createPublicKey", "createSecretKey"]),
    ...from("keys", ["generateKey", "generateKeySync", "generateKeyPair", "generateKeyPairSync"]),
    ...from("sign", [
      "Sign",
      "Verify",
      "createSign",
      "createVerify",
      "sign",
      "verify",
      "publicEncrypt",
      "privateDecrypt",
      "diffieHellman",
    ]),
  },
);
