// Runs that plan the last applied files again must not bring in what of those files was never applied.
import type { RunOptions } from "@/lib/jobs/inputs";
import { batches } from "@/lib/server/database/batches";
import { db } from "@/lib/server/database/client";
import type { Run, Workspace } from "@/lib/server/database/generated/client";
import { wasAppliedWhole } from "@/lib/server/gate/authors";
import { planOptionsSchema } from "@/lib/server/runs/create";
import { configurationOf } from "./versions";

/** Not so after an apply that was targeted or failed, nor after an edit of state. */
export const describesState = (lastApplied: Run): boolean =>
  lastApplied.status === "unchanged" || wasAppliedWhole(lastApplied);

export const optionsToReapply = (isDescribed: boolean, replaces: readonly string[] = []): RunOptions => ({
  ...planOptionsSchema.parse({ replaces }),
  ...(!isDescribed && { keepsToState: true }),
});

/**
 * The run whose files have what has drifted as state has it, since later ones may have dropped it or changed a file that
 * it reads. That is the last to write one of those objects, or to be applied whole.
 */
export async function configurationOfDrift({ id: workspaceId, serial }: Workspace): Promise<Run> {
  const check = await db().driftCheck.findFirst({ where: { workspaceId, serial } });
  const keys = check?.result?.status === "drifted" ? check.result.changes.map(({ key }) => key) : [];
  let written = keys.length > 0 ? 0 : serial;
  for (const batch of batches(keys)) {
    const where = { workspaceId, untilSerial: null, key: { in: batch } };
    const { _max } = await db().resourceRevision.aggregate({ where, _max: { fromSerial: true } });
    written = Math.max(written, _max.fromSerial ?? serial);
  }
  const versions = await db().stateVersion.findMany({
    where: { workspaceId, serial: { gte: written } },
    select: { serial: true, run: { select: { id: true, status: true, options: true, kind: true } } },
    orderBy: { serial: "desc" },
  });
  const version = versions.find(({ run }) => wasAppliedWhole(run)) ?? versions.at(-1)!;
  const then = version.run.options.keepsToState
    ? await db().run.findUniqueOrThrow({ where: { id: version.run.id } })
    : await configurationOf(workspaceId, version.serial);
  const isPurged = await db().upload.count({ where: { id: then.uploadId, purged: true } });
  return isPurged ? configurationOf(workspaceId, serial) : then;
}
