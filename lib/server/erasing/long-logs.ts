// Release 0.1.0 kept all that a job printed in state, and every plan then held that many times over. The start of such a log
// is moved out of each blob that has it. A note stands in its place, and a download of the state puts it back.
import Database from "better-sqlite3";
import { limitOf } from "@/lib/hcl/limits";
import { databaseFile, db, transaction } from "@/lib/server/database/client";
import { lending } from "@/lib/server/database/lending";
import { withPostgres } from "@/lib/server/database/postgres";
import { log, logError } from "@/lib/server/log";
import { settings } from "@/lib/server/settings";
import { PART_BYTES } from "@/lib/server/storage/parts";
import { seal, unseal, unsealSlices } from "@/lib/server/storage/vault";
import { findLongStrings, type LongString } from "./long-strings";

const SLICE_BYTES = 2 ** 22;

const noteOf = (id: string): string => `[A download of the state has the start of this log: ${id}]`;
const NOTE = /\[A download of the state has the start of this log: ([0-9a-f]{64})\]/g;

/** How a log begins in a record's full form, and in its redacted one. */
const BEFORE_LOG = /"container_logs"(:|,\{"kind":"string","text":)"$/;

/** One of the two forms of a blob. */
type Form = Readonly<{ hash: string; column: "sealed" | "redacted"; length: number }>;

/** Prisma would copy each slice many times, so the drivers are asked directly. Undefined if the blob has changed. */
async function readSlice({ hash, column, length }: Form, start: number): Promise<Buffer | undefined> {
  const { databaseUrl } = settings();
  const query = (text: string, parameter: string): string =>
    `SELECT substr(${column === "sealed" ? `"sealed"` : text}, ${start + 1}, ${SLICE_BYTES}) AS "slice" FROM "Blob"
     WHERE "hash" = ${parameter} AND octet_length("${column}") = ${length}`;
  if (databaseUrl)
    return withPostgres(
      databaseUrl,
      async (client) => (await client.query(query(`convert_to("redacted", 'UTF8')`, "$1"), [hash])).rows[0]?.slice,
    );
  const file = new Database(databaseFile(), { readonly: true });
  try {
    return file.prepare<[string], Buffer>(query(`CAST("redacted" AS BLOB)`, "?")).pluck().get(hash);
  } finally {
    file.close();
  }
}

async function* slicesOf(form: Form): AsyncGenerator<Buffer> {
  for (let start = 0; start < form.length; start += SLICE_BYTES) {
    const slice = await readSlice(form, start);
    if (!slice) throw new Error("Another process has changed a blob with a long log.");
    yield slice;
  }
}

const jsonOf = (form: Form): AsyncGenerator<Buffer> =>
  form.column === "sealed" ? unsealSlices(slicesOf(form)) : slicesOf(form);

async function storePart(logId: string, position: number, bytes: Buffer): Promise<void> {
  await transaction(async (tx) => {
    if (await tx.logPart.count({ where: { logId, position } })) return;
    await lending((lend) => tx.logPart.createMany({ data: { logId, position, sealed: lend(seal(bytes)) } }));
  });
}

/** Later records carry a note on, so a log stays as long as any workspace whose state had the blob with it. */
async function recordHolders(logId: string, hash: string): Promise<void> {
  const holders = await db().$queryRaw<{ workspaceId: string }[]>`
    SELECT "workspaceId" FROM "ResourceRevision" WHERE "recordHash" = ${hash}
    UNION SELECT "workspaceId" FROM "StateVersion" WHERE "outputsHash" = ${hash}`;
  for (const { workspaceId } of holders) {
    const data = { logId, workspaceId };
    await transaction((tx) => tx.logHolder.upsert({ where: { workspaceId_logId: data }, create: data, update: {} }));
  }
}

/** Stores the start of a log in parts of one size, so that doing it again, from any blob, gives the same ones. */
async function storeStart(form: Form, { start, tailStart, hash }: LongString): Promise<void> {
  let [offset, position, rest] = [0, 0, Buffer.alloc(0)];
  for await (const chunk of jsonOf(form)) {
    rest = Buffer.concat([rest, chunk.subarray(Math.max(0, start - offset), Math.max(0, tailStart - offset))]);
    offset += chunk.length;
    for (; rest.length >= PART_BYTES; rest = rest.subarray(PART_BYTES))
      await storePart(hash, position++, rest.subarray(0, PART_BYTES));
  }
  await storePart(hash, position, rest);
}

async function withNotes(form: Form, logs: readonly LongString[]): Promise<Buffer> {
  const kept = [0, ...logs.map(({ tailStart }) => tailStart)].map((from, index) => ({
    from,
    to: logs[index]?.start ?? Infinity,
    pieces: [] as Buffer[],
  }));
  let offset = 0;
  for await (const chunk of jsonOf(form)) {
    for (const { from, to, pieces } of kept)
      pieces.push(Buffer.from(chunk.subarray(Math.max(0, from - offset), Math.max(0, to - offset))));
    offset += chunk.length;
  }
  // A redacted form is only shown, and a log is concealed by now.
  const notes = logs.map(({ hash }) => Buffer.from(form.column === "sealed" ? noteOf(hash) : "…"));
  return Buffer.concat(kept.flatMap(({ pieces }, index) => [...pieces, ...notes.slice(index, index + 1)]));
}

async function shorten(): Promise<void> {
  const longest = Number(settings().languageLimits.PLANDOCK_MAX_VALUE_CHARACTERS ?? limitOf("attribute"));
  // Release 0.1.0 made no deltas. Neither one nor its base can be rewritten, as a delta copies bytes by their places.
  const large = await db().$queryRaw<{ hash: string; sealed: bigint; redacted: bigint }[]>`
    SELECT "hash", octet_length("sealed") AS "sealed", octet_length("redacted") AS "redacted" FROM "Blob"
    WHERE "redacted" IS NOT NULL AND (octet_length("sealed") > ${longest} OR octet_length("redacted") > ${longest})
      AND "baseHash" IS NULL AND NOT EXISTS (SELECT 1 FROM "Blob" delta WHERE delta."baseHash" = "Blob"."hash")`;
  const blobs = [];
  for (const { hash, ...lengths } of large) {
    const forms = [];
    for (const column of ["sealed", "redacted"] as const) {
      const form = { hash, column, length: Number(lengths[column]) };
      forms.push({ form, strings: await findLongStrings(jsonOf(form), longest, limitOf("log")) });
    }
    const own = forms.flatMap(({ strings }) => strings.filter(({ lead }) => BEFORE_LOG.test(lead)));
    blobs.push({ hash, forms, own });
  }

  // An output or a review has a log if it has the same string. They go first, as only a record tells what is a log.
  const known = new Set(blobs.flatMap(({ own }) => own.map(({ hash }) => hash)));
  for (const { hash, forms } of blobs.sort((one, other) => one.own.length - other.own.length)) {
    const data: { sealed?: Uint8Array<ArrayBuffer>; redacted?: string } = {};
    for (const { form, strings } of forms) {
      const logs = strings.filter(({ hash }) => known.has(hash));
      if (logs.length === 0) continue;
      if (form.column === "sealed")
        for (const one of logs) {
          await recordHolders(one.hash, hash);
          await storeStart(form, one);
        }
      const json = await withNotes(form, logs);
      Object.assign(data, form.column === "sealed" ? { sealed: seal(json) } : { redacted: String(json) });
    }
    if (Object.keys(data).length === 0) continue;
    const isMoved = await transaction(async (tx) => {
      if (await tx.blob.count({ where: { baseHash: hash } })) return false;
      return (await tx.blob.updateMany({ where: { hash, baseHash: null }, data })).count > 0;
    });
    if (isMoved) log().info("Moved the start of a long log out of what release 0.1.0 stored");
  }
}

/** It comes before anything reads a record. If it fails, the state is still whole, and only takes more memory. */
export async function shortenOldLogs(): Promise<void> {
  if (await db().run.findFirst({ where: { hasOldCopies: true }, select: { id: true } }))
    await shorten().catch(logError);
}

/** A state's JSON, with each note replaced by what it stands for. */
export async function withWholeLogs(json: string): Promise<string> {
  const starts = new Map<string, string>();
  for (const logId of new Set(Array.from(json.matchAll(NOTE), ([, id]) => id))) {
    const [count, parts] = [await db().logPart.count({ where: { logId } }), [] as Buffer[]];
    for (let position = 0; position < count; position++)
      parts.push(
        unseal((await db().logPart.findUniqueOrThrow({ where: { logId_position: { logId, position } } })).sealed),
      );
    if (count > 0) starts.set(logId, String(Buffer.concat(parts)));
  }
  return json.replace(NOTE, (note, id: string) => starts.get(id) ?? note);
}
