import type { EarlierRun, EarlierRuns } from "@/lib/jobs/plan";
import { db } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { wasAppliedWhole } from "@/lib/server/gate/authors";
import { readFull } from "@/lib/server/storage/blobs";
import { readUpload } from "@/lib/server/uploads/manifest";
import { runKinds } from "./kinds";

const MOST_PARTIAL_APPLIES = 10;

export async function readEarlierRuns({ workspaceId, uploadId }: Run): Promise<EarlierRuns> {
  const versions = await db().stateVersion.findMany({
    where: { workspaceId },
    orderBy: { serial: "desc" },
    take: MOST_PARTIAL_APPLIES + 1,
    include: { run: { include: { upload: true } } },
  });
  const runs = versions.map(({ run }) => run);
  const at = runs.findIndex(wasAppliedWhole);
  const since = at < 0 ? runs : runs.slice(0, at);
  const { manifestHash } = await db().upload.findUniqueOrThrow({ where: { id: uploadId } });

  async function load({ id, root, upload, planHash }: (typeof runs)[number]): Promise<EarlierRun> {
    const files = upload.manifestHash === manifestHash ? undefined : await readUpload(upload.id);
    return { id, root, files, encodedVariables: String((await readFull([planHash!]))[0]) };
  }
  return {
    whole: at < 0 || runs[at].upload.purged ? undefined : await load(runs[at]),
    partial: await Promise.all(
      since.filter(({ kind, upload }) => !runKinds[kind].editsState && !upload.purged).map(load),
    ),
    wasEdited: since.some(({ kind }) => runKinds[kind].editsState),
  };
}
