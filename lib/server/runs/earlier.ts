import type { FileSet } from "@/lib/config/file-kinds";
import { readFull } from "@/lib/server/blobs";
import { db } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { readFiles } from "@/lib/server/uploads/manifest";
import { wasAppliedWhole } from "./authors";
import { isStateEdit } from "./operation";

const MOST_PARTIAL_APPLIES = 10;

/** What an apply was made from. `files` is absent where they are those of the run being planned. */
export type EarlierRun = Readonly<{ id: string; root: string; files?: FileSet; encodedVariables: string }>;

/**
 * The last apply of the whole configuration stands for every object that none of the `partial` ones since has written.
 * It does not for one that no run wrote, if the state `wasEdited` after it.
 */
export type EarlierRuns = Readonly<{ whole?: EarlierRun; partial: readonly EarlierRun[]; wasEdited: boolean }>;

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
    const files = upload.manifestHash === manifestHash ? undefined : await readFiles(upload.id);
    return { id, root, files, encodedVariables: String((await readFull([planHash!]))[0]) };
  }
  return {
    whole: at < 0 || runs[at].upload.purged ? undefined : await load(runs[at]),
    partial: await Promise.all(
      since.filter(({ operation, upload }) => !isStateEdit(operation) && !upload.purged).map(load),
    ),
    wasEdited: since.some(({ operation }) => isStateEdit(operation)),
  };
}
