import type { EarlierRun, EarlierRuns } from "@/lib/jobs/plan";
import { rejectionsOf } from "@/lib/review/findings/reverted-before";
import { db } from "@/lib/server/database/client";
import { Prisma, type Run, type Upload } from "@/lib/server/database/generated/client";
import { wasAppliedWhole } from "@/lib/server/gate/authors";
import { commitsSinceApplied } from "@/lib/server/git/causes";
import { readSetbacks } from "@/lib/server/history/setbacks";
import { readFull } from "@/lib/server/storage/blobs";
import { type Contents, readUpload } from "@/lib/server/uploads/manifest";
import { runKinds } from "./kinds";

const MOST_PARTIAL_APPLIES = 10;

async function latestWriters(where: Prisma.StateVersionWhereInput): Promise<(Run & { upload: Upload })[]> {
  const versions = await db().stateVersion.findMany({
    where,
    orderBy: { serial: "desc" },
    take: MOST_PARTIAL_APPLIES + 1,
    include: { run: { include: { upload: true } } },
  });
  return versions.map(({ run }) => run);
}

export async function readEarlierRuns(planned: Run, contents?: Contents): Promise<EarlierRuns> {
  const { workspaceId, uploadId } = planned;
  const runs = await latestWriters({ workspaceId, run: { undo: { equals: Prisma.DbNull } } });
  const at = runs.findIndex(wasAppliedWhole);
  // An undone run stands only for the objects that it left behind, however many such runs there have been.
  const undone = await latestWriters({
    workspaceId,
    run: { undo: { not: Prisma.DbNull }, number: { gt: runs[at]?.number } },
  });
  const leftSome = undone.filter(({ undo }) =>
    undo!.objects.some(({ outcome }) => ["kept", "failed"].includes(outcome)),
  );
  const since = [...(at < 0 ? runs : runs.slice(0, at)), ...leftSome];
  const { manifestHash } = await db().upload.findUniqueOrThrow({ where: { id: uploadId } });

  async function load({ id, root, upload, modules, planHash }: (typeof runs)[number]): Promise<EarlierRun> {
    const files =
      upload.manifestHash === manifestHash && !modules ? undefined : await readUpload(upload.id, modules, contents);
    return { id, root, files, encodedVariables: String((await readFull([planHash!]))[0]) };
  }
  const whole = at < 0 || runs[at].upload.purged ? undefined : await load(runs[at]);
  // One after another, so that each finds in `contents` what the others have read.
  const partial: EarlierRun[] = [];
  for (const run of since) if (!runKinds[run.kind].editsState && !run.upload.purged) partial.push(await load(run));
  return {
    whole,
    partial,
    wasEdited: since.some(({ kind }) => runKinds[kind].editsState),
    commits: await commitsSinceApplied(planned),
    rejections: await rejectionsOf(readSetbacks(workspaceId)),
  };
}
