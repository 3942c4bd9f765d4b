import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  type DecipherGCM,
  randomBytes,
  randomFillSync,
} from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { settings } from "@/lib/server/settings";
import { singleton } from "@/lib/server/singleton";

const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const SLICE_BYTES = 2 ** 16;

export type Sealed = Uint8Array<ArrayBuffer>;

export const keyFile = (): string => join(settings().data, "key");

const masterKey = singleton("key", () => settings().key ?? readFileSync(keyFile(), "utf8").trim());

/** Each use has a key of its own, so that one given to a child process opens nothing else. */
export const keyFor = (use: "sealing" | "hashing" | "redaction" | "sessions"): Buffer =>
  createHmac("sha256", masterKey()).update(use).digest();

export const keyedHasher = (): ReturnType<typeof createHmac> => createHmac("sha256", keyFor("hashing"));

export const keyedHash = (content: string | Uint8Array): string => keyedHasher().update(content).digest("hex");

export const randomToken = (): string => randomBytes(32).toString("base64url");

/** Encrypts in place, slice by slice, so that large content is copied once. */
export function seal(content: string | Uint8Array): Sealed {
  const sealed = Buffer.alloc(NONCE_BYTES + Buffer.byteLength(content) + TAG_BYTES);
  const [nonce, body] = [randomFillSync(sealed.subarray(0, NONCE_BYTES)), sealed.subarray(NONCE_BYTES, -TAG_BYTES)];
  if (typeof content === "string") body.write(content);
  else body.set(content);
  const cipher = createCipheriv("aes-256-gcm", keyFor("sealing"), nonce);
  for (let start = 0; start < body.length; start += SLICE_BYTES)
    body.set(cipher.update(body.subarray(start, start + SLICE_BYTES)), start);
  // In GCM this only works out the tag, and gives no more bytes.
  cipher.final();
  sealed.set(cipher.getAuthTag(), NONCE_BYTES + body.length);
  return sealed;
}

export function unseal(sealed: Uint8Array): Buffer {
  const decipher = createDecipheriv("aes-256-gcm", keyFor("sealing"), sealed.subarray(0, NONCE_BYTES));
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
  const content = decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES));
  decipher.final();
  return content;
}

/** For what is too large to hold. Nothing that it gives is known to be sound until it has ended. */
export async function* unsealSlices(slices: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  let decipher: DecipherGCM | undefined;
  let rest = Buffer.alloc(0);
  for await (const slice of slices) {
    rest = Buffer.concat([rest, slice]);
    if (!decipher) {
      decipher = createDecipheriv("aes-256-gcm", keyFor("sealing"), rest.subarray(0, NONCE_BYTES));
      rest = rest.subarray(NONCE_BYTES);
    }
    yield decipher.update(rest.subarray(0, -TAG_BYTES));
    rest = rest.subarray(-TAG_BYTES);
  }
  decipher?.setAuthTag(rest).final();
}

export const sealJson = (value: unknown): Sealed => seal(JSON.stringify(value));

export const unsealJson = <Value>(sealed: Uint8Array): Value => JSON.parse(unseal(sealed).toString());
