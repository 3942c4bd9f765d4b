import { type RunningImages, runningIn } from "@/lib/review/images/running";
import { db } from "@/lib/server/database/client";
import type { Run, Workspace } from "@/lib/server/database/generated/client";
import { readViews } from "@/lib/server/history/contents";
import { heldBy } from "@/lib/server/history/store";

/** What each resource runs now, after the workspace's last apply. */
export async function imagesOf({ id, serial }: Workspace, { artifacts }: Run): Promise<RunningImages> {
  const revisions = await db().resourceRevision.findMany({
    where: { ...heldBy(id, serial), key: { contains: "docker_" } },
    orderBy: { key: "asc" },
  });
  const recorded = revisions.flatMap(({ key, image }) => (image ? { ...image, key } : []));
  const others = await readViews(revisions.filter(({ image }) => !image));
  return runningIn(recorded, [...others.values()], artifacts?.images ?? []);
}
