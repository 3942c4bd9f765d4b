import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { Prisma } from "@/lib/server/database/generated/client";
import { readOutputs, readResources } from "@/lib/server/history/versions";
import { describeRun, readReview } from "@/lib/server/runs/details";
import { listEvents } from "@/lib/server/runs/events";
import { describeFiles } from "@/lib/server/runs/files";
import { readRedacted } from "@/lib/server/storage/blobs";
import { readSource } from "@/lib/server/uploads/sources";

const asText = (value) =>
  JSON.stringify(value, function (key, part) {
    return this[key] instanceof Uint8Array ? Buffer.from(this[key]).toString("latin1") : part;
  });

/** All that someone with the database and no key can read. A delta is compressed, so those are read as pages read them. */
export async function unencryptedData() {
  const tables = [];
  for (const name of Object.keys(Prisma.ModelName))
    tables.push(await db()[name[0].toLowerCase() + name.slice(1)].findMany());
  const copies = await db().blob.findMany({ where: { redacted: { not: null } }, select: { hash: true } });
  return asText([tables, await readRedacted(copies.map(({ hash }) => hash))]);
}

/** All that this person's pages get of a run, its files, and the state that it wrote. */
export async function seenBy(actor, { id }) {
  const grant = await authorize(actor, "run.read", { runId: id });
  const [run, { uploadId, files }] = [await describeRun(grant), await describeFiles(grant)];
  const sources = await Promise.all(
    files.filter(({ change }) => change !== "removed").map(({ path }) => readSource(grant, uploadId, path)),
  );
  const state = run.serial && [await readResources(grant, run.serial), await readOutputs(grant, run.serial)];
  return asText([run, await readReview(grant), await listEvents(grant), sources, state]);
}
