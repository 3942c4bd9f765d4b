// Release 0.1.0 redacted by matching text, which missed secrets. Its copies are made again here, from the encrypted forms.
import type { OldRun, Remade } from "@/lib/jobs/remake";
import type { DiagnosticView } from "@/lib/review/location";
import { maskChange, maskedPaths } from "@/lib/review/masking";
import type { Redacted } from "@/lib/secrets/redacted";
import { scrubber, type Scrubber } from "@/lib/secrets/scrubber";
import { batches } from "@/lib/server/database/batches";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Run, StateVersion } from "@/lib/server/database/generated/client";
import { readViews } from "@/lib/server/history/contents";
import { heldBy, readState } from "@/lib/server/history/store";
import { sealLog } from "@/lib/server/runs/logs";
import { readFull, readRedacted } from "@/lib/server/storage/blobs";
import { SECRET_TEXT } from "@/lib/values/flags";
import { maskRun, maskSearchIndex, replaceOutputs, replaceRecord } from "./copies";

export type OldRunRow = Run & Readonly<{ version: StateVersion | null }>;

const BUILD_STEP = /^(Step \d+\/\d+ : |\[)/;

/** Oldest first, so that each finds the state before it done. */
export const nextOldRun = (skip: number): Promise<OldRunRow | null> =>
  db().run.findFirst({
    where: { hasOldCopies: true },
    orderBy: [{ createdAt: "asc" }, { id: "asc" }],
    skip,
    include: { version: true },
  });

/** The old runs that wrote a workspace's current version. */
export async function currentOldRuns(): Promise<OldRunRow[]> {
  const workspaces = await db().workspace.findMany({ where: { runs: { some: { hasOldCopies: true } } } });
  const found = await Promise.all(
    workspaces.map(({ id, serial }) =>
      db().run.findFirst({
        where: { workspaceId: id, hasOldCopies: true, version: { serial } },
        include: { version: true },
      }),
    ),
  );
  return found.filter((run) => run !== null);
}

export async function readOldRun({ workspaceId, version, planHash, createdAt }: OldRunRow): Promise<OldRun> {
  const workspace = await db().workspace.findUniqueOrThrow({ where: { id: workspaceId } });
  const earlier = await db().stateVersion.findFirst({
    where: { workspaceId, ...(version ? { serial: { lt: version.serial } } : { createdAt: { lte: createdAt } }) },
    orderBy: { serial: "desc" },
  });
  const { serial = 0, outputsHash } = version ?? earlier ?? {};
  const views = await readViews(await db().resourceRevision.findMany({ where: heldBy(workspaceId, serial) }));
  const [outputs] = await readRedacted<Redacted>(outputsHash ? [outputsHash] : []);
  const shown = [
    ...Array.from(views.values(), ({ key, attributes }) => [key, attributes] as const),
    ...(outputs && "entries" in outputs ? outputs.entries : []).map(
      ([name, value]) => [`output.${name}`, value] as const,
    ),
  ];
  return {
    state: await readState(workspace, serial),
    before: version && earlier ? await readState(workspace, earlier.serial) : undefined,
    encodedVariables: planHash ? String((await readFull([planHash]))[0]) : undefined,
    masked: new Map(shown.map(([key, value]) => [key, maskedPaths(value)])),
  };
}

async function maskDrift(tx: Transaction, workspaceId: string, scrub: Scrubber): Promise<void> {
  const old = (await tx.driftCheck.findUnique({ where: { workspaceId } }))?.result;
  if (!old || old.status === "clean") return;
  const result =
    old.status === "drifted"
      ? { ...old, changes: old.changes.map((change) => maskChange(change, scrub)) }
      : { ...old, reason: scrub(old.reason) };
  await tx.driftCheck.update({ where: { workspaceId }, data: { result } });
}

/** Stores the records that a version brought, or with `isCurrent` all that it holds. */
export async function storeVersion(version: StateVersion, remade: Remade, { isCurrent = false } = {}): Promise<void> {
  const { workspaceId, serial } = version;
  const scrub = scrubber(remade.secrets);
  const records = new Map(remade.records.map((record) => [record.redacted.key, record]));
  const where = isCurrent ? heldBy(workspaceId, serial) : { workspaceId, fromSerial: serial };
  for (const batch of batches(await db().resourceRevision.findMany({ where }))) {
    await transaction(async (tx) => {
      for (const revision of batch.filter(({ key }) => records.has(key)))
        await replaceRecord(tx, revision, records.get(revision.key)!, scrub);
    });
  }
  await transaction(async (tx) => {
    if (remade.outputs) await replaceOutputs(tx, version, remade.outputs);
    await maskSearchIndex(tx, workspaceId, scrub);
    if (isCurrent) await maskDrift(tx, workspaceId, scrub);
  });
}

const placeOf = ({ summary, location }: DiagnosticView): string =>
  JSON.stringify([summary, location?.file, location?.line, location?.column]);

/** A cause quotes a variable's old value, which came from some earlier run. */
const withoutChangeOf = (variables: readonly string[], text: string): string =>
  text.replace(/(\bvar\.([\w-]+)\S* changed): .*?(\)?)$/s, (whole, start: string, name: string, end: string) =>
    variables.includes(name) ? `${start} ${SECRET_TEXT}${end}` : whole,
  );

export function storeRun(id: string, { secrets, secretVariables, diagnostics }: Remade): Promise<void> {
  // An error may quote a value that was worked out only on the way to it.
  const details = new Map(diagnostics.filter(({ location }) => location).map((one) => [placeOf(one), one.detail]));
  const scrub = scrubber(secrets);
  return transaction(async (tx) => {
    const run = await tx.run.findUniqueOrThrow({ where: { id } });
    const reworded = {
      ...run,
      diagnostics: run.diagnostics.map((old) => ({ ...old, detail: details.get(placeOf(old)) ?? old.detail })),
      variableOrigins: run.variableOrigins.map((variable) =>
        secretVariables.includes(variable.name) ? { ...variable, masked: true, text: undefined } : variable,
      ),
    };
    await maskRun(tx, reworded, (text) => scrub(withoutChangeOf(secretVariables, text)));
    for (const event of await tx.runEvent.findMany({ where: { runId: id } })) {
      if (event.data.kind !== "progress" || !BUILD_STEP.test(event.data.message)) continue;
      const data = sealLog({ ...event.data, message: "Build step", log: event.data.message });
      await tx.runEvent.update({ where: { id: event.id }, data: { data } });
    }
    const concealedNames = [...new Set([...(run.concealedNames ?? []), ...secretVariables])];
    await tx.run.update({ where: { id }, data: { hasOldCopies: false, concealedNames, updatedAt: run.updatedAt } });
  });
}
