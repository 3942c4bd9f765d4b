import { constants, createHash, createPrivateKey, privateDecrypt, randomBytes } from "node:crypto";
import { checkLimit } from "@/lib/hcl/limits";
import { notNull } from "@/lib/language/unknowns";
import { t } from "@/lib/values/type";
import { type TerraformFunction, fn, orFail, failFunction, rest } from "./define";
import { decodeBase64 } from "./encodings";
import { onFile } from "./filesystem";
import { library } from "./libraries";
import { integer } from "./parameters";
import { onText } from "./strings";

/** Each hash of a string has a twin for a file. */
function hashes(algorithm: string, encoding: "hex" | "base64"): Record<string, TerraformFunction> {
  const name = encoding === "hex" ? algorithm : encoding + algorithm;
  const digest = (content: string | Buffer): string => createHash(algorithm).update(content).digest(encoding);
  return { [name]: onText(digest), [`file${name}`]: onFile(digest, "call") };
}

const uuidText = (bytes: Buffer): string => bytes.toString("hex").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
const namespaces = new Map(
  Object.entries({ dns: 0, url: 1, oid: 2, x500: 4 }).map(([name, digit]) => [
    name,
    `6ba7b81${digit}-9dad-11d1-80b4-00c04fd430c8`,
  ]),
);

function uuidv5(namespace: string, name: string): string {
  const hex = (namespaces.get(namespace) ?? namespace).replace(/^urn:uuid:|^\{|\}$|-/gi, "");
  if (!/^[\da-f]{32}$/i.test(hex)) failFunction("the namespace must be dns, url, oid, x500 or a UUID");
  return library("uuid").v5(name, Buffer.from(hex, "hex"));
}

const BCRYPT = { leastCost: 4, usualCost: 10, mostCost: 31, mostBytes: 72 };

function bcrypt(text: string, [cost = BCRYPT.usualCost, ...extra]: readonly number[]): string {
  if (extra.length > 0) failFunction("it takes at most two arguments");
  if (cost > BCRYPT.mostCost) failFunction(`the cost is at most ${BCRYPT.mostCost}`);
  if (Buffer.byteLength(text) > BCRYPT.mostBytes) failFunction(`the text is longer than ${BCRYPT.mostBytes} bytes`);
  checkLimit("bcryptCost", cost);
  const { genSaltSync, hashSync } = library("bcryptjs");
  return hashSync(
    text,
    genSaltSync(cost < BCRYPT.leastCost ? BCRYPT.usualCost : cost).replace("$2b$", () => "$2a$"),
  );
}

/** Node does not read OpenSSH's own format. */
function asPem(privateKey: string): string {
  if (!privateKey.includes("BEGIN OPENSSH")) return privateKey;
  const parsed = library("ssh2").utils.parseKey(privateKey);
  if (parsed instanceof Error) throw parsed;
  return parsed.getPrivatePEM();
}

function rsaDecrypt(ciphertext: string, privateKey: string): string {
  const bytes = decodeBase64(ciphertext, 0);
  const key = orFail(() => createPrivateKey(asPem(privateKey)), 1);
  // Node no longer removes PKCS #1 v1.5 padding itself.
  const block = orFail(() => privateDecrypt({ key, padding: constants.RSA_NO_PADDING }, bytes));
  const paddingEnd = block.indexOf(0, 2);
  if (block.readUInt16BE() !== 2 || paddingEnd < 10) failFunction("the text was not encrypted for this key");
  return block.subarray(paddingEnd + 1).toString();
}

export const cryptoFunctions = {
  ...hashes("md5", "hex"),
  ...hashes("sha1", "hex"),
  ...hashes("sha256", "hex"),
  ...hashes("sha512", "hex"),
  ...hashes("sha256", "base64"),
  ...hashes("sha512", "base64"),
  uuid: fn({}, t.string, (_, { scope }) => (scope.phase === "apply" ? uuidText(randomBytes(16)) : notNull(t.string))),
  uuidv5: fn({ namespace: t.string, name: t.string }, t.string, ({ namespace, name }) => uuidv5(namespace, name)),
  bcrypt: fn({ str: t.string, cost: rest(integer("call")) }, t.string, ({ str, cost }, { scope }) =>
    scope.phase === "apply" ? bcrypt(str, cost) : notNull(t.string),
  ),
  rsadecrypt: fn({ ciphertext: t.string, privatekey: t.string }, t.string, ({ ciphertext, privatekey }) =>
    rsaDecrypt(ciphertext, privatekey),
  ),
};
