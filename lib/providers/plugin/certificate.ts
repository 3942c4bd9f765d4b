import { generateKeyPairSync, randomBytes, sign } from "node:crypto";

// Node reads X.509 but does not write it, and one fixed certificate is less code than a library takes to load.

function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), content]);
}

const hex = (digits: string): Buffer => Buffer.from(digits, "hex");
const sequence = (...parts: Buffer[]): Buffer => der(0x30, ...parts);
const oid = (digits: string): Buffer => der(0x06, hex(digits));

const ECDSA_WITH_SHA256 = sequence(oid("2a8648ce3d040302"));
const LOCALHOST = sequence(der(0x31, sequence(oid("550403"), der(0x0c, Buffer.from("localhost")))));
const ALWAYS = sequence(der(0x17, Buffer.from("000101000000Z")), der(0x18, Buffer.from("99991231235959Z")));
const VERSION_3 = der(0xa0, der(0x02, hex("02")));
const IS_AUTHORITY = sequence(oid("551d13"), der(0x04, sequence(der(0x01, hex("ff")))));
const NAMES_LOCALHOST = sequence(oid("551d11"), der(0x04, sequence(der(0x82, Buffer.from("localhost")))));

export const toPem = (certificate: Buffer): string =>
  `-----BEGIN CERTIFICATE-----\n${certificate.toString("base64").replace(/.{1,64}/g, "$&\n")}-----END CERTIFICATE-----\n`;

/** A new key and its self-signed certificate, for one end of one connection. */
export function makeIdentity(): { key: string; certificate: Buffer } {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const body = sequence(
    VERSION_3,
    der(0x02, hex("01"), randomBytes(15)),
    ECDSA_WITH_SHA256,
    LOCALHOST,
    ALWAYS,
    LOCALHOST,
    publicKey.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(IS_AUTHORITY, NAMES_LOCALHOST)),
  );
  const signature = der(0x03, hex("00"), sign("sha256", body, privateKey));
  return {
    key: privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
    certificate: sequence(body, ECDSA_WITH_SHA256, signature),
  };
}
