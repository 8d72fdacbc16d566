import * as native from "native:core/crypto";
import { bytesOf } from "../internal/data.ts";
import { hash } from "./hash.ts";
import { handleOf, KeyObject } from "./keys.ts";

/** As OpenSSL writes a time: "Jan  2 15:04:05 2006 GMT". */
function timeOf(date: Date): string {
  const [, day, month, year, time] = date.toUTCString().split(" ");
  return `${month} ${day.replace(/^0/, " ")} ${time} ${year} GMT`;
}

export class X509Certificate {
  readonly #parsed: native.Certificate;

  constructor(data: unknown) {
    const parsed = native.parseCertificate(bytesOf(data, "buffer"));
    const raw = Buffer.from(parsed.raw);
    const [validFromDate, validToDate] = [new Date(parsed.from), new Date(parsed.to)];
    const fingerprint = (digest: string) => hash(digest, raw).toUpperCase().match(/../g).join(":");
    this.#parsed = parsed;
    Object.assign(this, {
      raw,
      ca: parsed.ca,
      subject: parsed.subject,
      issuer: parsed.issuer,
      subjectAltName: parsed.alternatives || undefined,
      serialNumber: parsed.serial,
      validFrom: timeOf(validFromDate),
      validTo: timeOf(validToDate),
      validFromDate,
      validToDate,
      fingerprint: fingerprint("sha1"),
      fingerprint256: fingerprint("sha256"),
      fingerprint512: fingerprint("sha512"),
      publicKey: new KeyObject(parsed.key),
    });
  }

  /** Whether the certificate was signed with that key. It says nothing of trust or of dates. */
  verify(publicKey: KeyObject): boolean {
    return this.#parsed.isSignedBy(handleOf(publicKey, false));
  }

  toString(): string {
    const lines = Buffer.from(this.#parsed.raw)
      .toString("base64")
      .replace(/.{1,64}/g, "$&\n");
    return `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
  }

  toJSON(): string {
    return this.toString();
  }
}
