import { type InstanceAddress, parseAddress } from "@/lib/config/addresses/address";
import type { Job } from "@/lib/jobs/job";
import type { Revert } from "@/lib/jobs/operation";
import type { PlanResult } from "@/lib/jobs/plan";
import type { DiagnosticView } from "@/lib/review/location";
import { db } from "@/lib/server/database/client";
import type { Workspace } from "@/lib/server/database/generated/client";
import { movesBetween } from "@/lib/server/history/moves";
import { heldBy } from "@/lib/server/history/store";
import { changesOnlyState, configurationOf } from "@/lib/server/history/versions";

const filesMayDiffer = (serial: number): DiagnosticView => ({
  severity: "warning",
  summary: `The result may differ from version ${serial}`,
  detail:
    "That version changed only state, and no files were planned that match it. This run brings back the files that the workspace had then, which may undo that change.",
});

/** Has `plan` plan the job with the old version's images and the moves since reversed, and warns of what will not come back. */
export async function planRevert(
  { job, workspace, plan }: Readonly<{ job: Job; workspace: Workspace; plan(job: Job): Promise<PlanResult> }>,
  { serial, isUnedited, restores = [] }: Revert,
): Promise<PlanResult> {
  const then = await db().resourceRevision.findMany({
    where: heldBy(workspace.id, serial),
    select: { key: true, image: true, objectId: true },
  });
  const keys = new Set(then.map(({ key }) => key));
  const movesBack = new Map<string, InstanceAddress>();
  for (const [key, origin] of await movesBetween(workspace.id, serial, workspace.serial))
    if (keys.has(origin)) movesBack.set(key, parseAddress(origin));
  const recordedImages = new Map(
    then.flatMap(({ key, image, objectId }) => (image ? [[key, { ...image, objectId: objectId ?? undefined }]] : [])),
  );
  const result = await plan({ ...job, isUneditedRevert: isUnedited, movesBack, recordedImages });
  // Putting the host back goes to no older version.
  if (!result.plan || serial === workspace.serial) return result;

  const data: DiagnosticView = {
    severity: "warning",
    summary: restores.length > 0 ? "Only the chosen volumes get their data back" : "Volume data does not come back",
    detail: `This run brings back the files and variables of version ${serial}, with today's secrets. Unless it is restored from a snapshot, a volume keeps what it holds now, and one that was destroyed is made empty.`,
  };
  const caveats = changesOnlyState(await configurationOf(workspace.id, serial)) ? [filesMayDiffer(serial)] : [];
  return { ...result, diagnostics: [data, ...caveats, ...result.diagnostics] };
}
