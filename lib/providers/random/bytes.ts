import { randomBytes, randomUUID } from "node:crypto";
import { computed, derivedFrom, optional, replacing } from "@/lib/providers/sdk/fields";
import { defineDataSource, defineResource, type Resource } from "@/lib/providers/sdk/resource";
import { triggers as keepers } from "@/lib/providers/sdk/triggers";
import { t } from "@/lib/values/type";
import { length, failImport } from "./shared";

const text = computed(t.string);

const idEncodings = (bytes: Buffer, prefix = "") => ({
  id: bytes.toString("base64url"),
  b64_url: prefix + bytes.toString("base64url"),
  b64_std: prefix + bytes.toString("base64"),
  hex: prefix + bytes.toString("hex"),
  dec: prefix + BigInt(`0x${bytes.toString("hex")}`),
});

export const id = defineResource({
  schema: {
    ...replacing({ byte_length: length, prefix: optional(t.string) }),
    keepers,
    id: text,
    ...derivedFrom(["id", "prefix"], { b64_url: text, b64_std: text, hex: text, dec: text }),
  },
  create: (_client, { byte_length, prefix }) => idEncodings(randomBytes(byte_length), prefix),
  import(_client, id) {
    const [, prefix, encoded] = /^(?:(.*),)?([\w-]{2,})$/.exec(id) ?? failImport("b64_url, or PREFIX,b64_url");
    const bytes = Buffer.from(encoded, "base64url");
    return { ...idEncodings(bytes, prefix), prefix: prefix || undefined, byte_length: bytes.length };
  },
});

const secret = { ...text, sensitive: true };
const byteEncodings = (bytes: Buffer) => ({
  length: bytes.length,
  base64: bytes.toString("base64"),
  hex: bytes.toString("hex"),
});

export const bytes = defineResource({
  schema: { ...replacing({ length }), keepers, base64: secret, hex: secret },
  create: (_client, planned) => byteEncodings(randomBytes(planned.length)),
  import: (_client, id) =>
    /^[A-Za-z0-9+/]+={0,2}$/.test(id) ? byteEncodings(Buffer.from(id, "base64")) : failImport("Base64"),
});

export const ephemeralBytes = defineDataSource({
  schema: { length, base64: secret, hex: secret },
  read: (_client, wanted) => byteEncodings(randomBytes(wanted.length)),
});

const dashed = (hex: string): string => hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");

function uuidResource(generate: () => string, version = "."): Resource<unknown> {
  const pattern = new RegExp(`^[0-9a-f]{8}-[0-9a-f]{4}-(?=${version})[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}$`, "i");
  const both = (result: string) => ({ id: result, result });
  return defineResource({
    schema: { keepers, id: text, ...derivedFrom(["id"], { result: text }) },
    create: () => both(generate()),
    import: (_client, id) => (pattern.test(id) ? both(id.toLowerCase()) : failImport("a UUID of this resource's kind")),
  });
}

export const uuid = uuidResource(() => dashed(randomBytes(16).toString("hex")));
export const uuid4 = uuidResource(() => randomUUID(), "4");
/** Version 7 is version 4 with the time in front. */
export const uuid7 = uuidResource(
  () => dashed(`${Date.now().toString(16).padStart(12, "0")}7${randomUUID().replaceAll("-", "").slice(13)}`),
  "7",
);
