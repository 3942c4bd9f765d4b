import { maskValue, shownTexts } from "@/lib/review/masking";
import type { ResourceView } from "@/lib/review/resources";
import type { Redacted } from "@/lib/secrets/redacted";
import { scrubber } from "@/lib/secrets/scrubber";
import { SHORTEST_STRAY } from "@/lib/secrets/scrubber";
import { partsOf } from "@/lib/secrets/texts";
import { db, transaction } from "@/lib/server/database/client";
import type { Run, StateVersion, Workspace } from "@/lib/server/database/generated/client";
import { readViews } from "@/lib/server/history/contents";
import { heldBy } from "@/lib/server/history/store";
import { configurationOf } from "@/lib/server/history/versions";
import { hasEnded } from "@/lib/server/runs/status";
import { readFull, readRedacted } from "@/lib/server/storage/blobs";
import { keyedHash } from "@/lib/server/storage/vault";
import { maskRun, maskSearchIndex, replaceOutputs, replaceRecord } from "./copies";

/** Every text that pages show of a version and its variables. */
async function textsOf(version: StateVersion | null): Promise<string[]> {
  if (!version) return [];
  const { workspaceId, serial, outputsHash } = version;
  const views = await readViews(await db().resourceRevision.findMany({ where: heldBy(workspaceId, serial) }));
  const values = [
    ...Array.from(views.values(), (view) => view.attributes),
    ...(await readRedacted<Redacted>([outputsHash])),
  ];
  const { variableOrigins } = await configurationOf(workspaceId, serial);
  return [...values.flatMap(shownTexts), ...variableOrigins.flatMap(({ text }) => text ?? [])];
}

/**
 * Masks what a run's apply put in state wherever later versions and runs show it. That is each text of its version that
 * is neither in the one before it nor in the current one.
 */
export async function purgeFromHistory({ id: workspaceId }: Workspace, run: Run): Promise<void> {
  const version = await db().stateVersion.findUnique({ where: { runId: run.id } });
  if (!version) return;
  const latest = (serial?: { lt: number }): Promise<StateVersion | null> =>
    db().stateVersion.findFirst({ where: { workspaceId, serial }, orderBy: { serial: "desc" } });
  const staying = [...(await textsOf(await latest({ lt: version.serial }))), ...(await textsOf(await latest()))];
  const [same, joined] = [new Set(staying), staying.join("\0")];
  const brought = (await textsOf(version))
    .filter((text) => !same.has(text))
    .flatMap((text) => [text, ...partsOf(text)]);
  const scrub = scrubber(brought.filter((text) => text.length >= SHORTEST_STRAY && !joined.includes(text)));

  const since = { gte: version.serial };
  for (const revision of await db().resourceRevision.findMany({ where: { workspaceId, fromSerial: since } })) {
    const [[full], [view]] = [
      await readFull([revision.recordHash]),
      await readRedacted<ResourceView>([revision.recordHash]),
    ];
    const redacted = { ...view, attributes: maskValue(view.attributes, scrub, keyedHash) };
    await transaction((tx) => replaceRecord(tx, revision, { full, redacted }, scrub));
  }
  for (const later of await db().stateVersion.findMany({ where: { workspaceId, serial: since } })) {
    const [[full], [outputs]] = [
      await readFull([later.outputsHash]),
      await readRedacted<Redacted>([later.outputsHash]),
    ];
    await transaction((tx) => replaceOutputs(tx, later, { full, redacted: maskValue(outputs, scrub, keyedHash) }));
  }
  await transaction((tx) => maskSearchIndex(tx, workspaceId, scrub));
  const runs = await db().run.findMany({
    where: { workspaceId, number: { gt: run.number } },
    select: { id: true, status: true },
  });
  // An approver must see all of a plan that waits.
  for (const { id } of runs.filter(hasEnded))
    await transaction(async (tx) => maskRun(tx, await tx.run.findUniqueOrThrow({ where: { id } }), scrub));
}
