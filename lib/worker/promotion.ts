import type { Evaluator, Job } from "@/lib/jobs/job";
import type { Promotion } from "@/lib/jobs/operation";
import type { PlanResult } from "@/lib/jobs/plan";
import type { TaggedImage } from "@/lib/providers/docker/image/tags";
import { listed } from "@/lib/review/findings/detector";
import { db } from "@/lib/server/database/client";
import { heldBy } from "@/lib/server/history/store";
import { usableHosts } from "@/lib/server/hosts/connections";

/** Asks the previous workspace's hosts for the images that its state lacks, and records them there for later plans and pages. */
async function recordImages(
  evaluator: Evaluator,
  { workspaceId, serial, unrecorded }: Promotion,
): Promise<Map<string, TaggedImage>> {
  const source = unrecorded.length > 0 && (await db().workspace.findUnique({ where: { id: workspaceId } }));
  if (!source) return new Map();
  const rows = await db().resourceRevision.findMany({
    where: heldBy(workspaceId, serial),
    select: { key: true, image: true },
  });
  const images = new Map(rows.flatMap(({ key, image }) => (image ? [[key, image]] : [])));
  const asked = unrecorded.filter(({ key }) => !images.has(key));
  // A service keeps its id through an update, so a host can tell only of the present version.
  if (asked.length === 0 || source.serial !== serial || source.applyingRunId) return images;
  const hosts = (await usableHosts(source)).toSorted((one, other) => +other.isWorkspaceHost - +one.isWorkspaceHost);
  for (const [index, image] of (await evaluator.findImages(hosts, asked)).entries()) {
    if (!image) continue;
    const { key } = asked[index];
    const where = { workspaceId, key, untilSerial: null, workspace: { serial, applyingRunId: null } };
    if ((await db().resourceRevision.updateMany({ where, data: { image } })).count > 0) images.set(key, image);
  }
  return images;
}

/** Has `plan` plan the job with the images that the previous workspace runs, and refuses if one is not known. */
export async function planPromotion(
  evaluator: Evaluator,
  { job, plan }: Readonly<{ job: Job; plan(job: Job): Promise<PlanResult> }>,
  promotion: Promotion,
): Promise<PlanResult> {
  const promotedImages = await recordImages(evaluator, promotion);
  for (const { key, ...image } of promotion.images) promotedImages.set(key, image);
  for (const { key, name, namesake } of promotion.unrecorded)
    if (namesake && !promotedImages.has(key))
      promotedImages.set(key, { name, id: namesake.id, digest: namesake.digest });
  const unknown = promotion.unrecorded.filter(({ key }) => !promotedImages.has(key));
  if (unknown.length === 0) return plan({ ...job, promotedImages });
  const detail = `The previous workspace has no record of the digest behind ${listed([...new Set(unknown.map(({ name }) => name))])}, and its hosts could not tell. Check that they answer and that it has no drift, and then promote again.`;
  return { variables: [], diagnostics: [{ severity: "error", summary: "The promoted image is not known", detail }] };
}
