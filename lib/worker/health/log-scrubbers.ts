import { LRUCache } from "lru-cache";
import type { FromHost } from "@/lib/jobs/hosts";
import type { ContainerPlace } from "@/lib/jobs/live";
import { excerptScrubber, type ExcerptScrubber } from "@/lib/secrets/scrubber";
import { db } from "@/lib/server/database/client";
import { toRefusal } from "@/lib/server/errors";
import { readState } from "@/lib/server/history/store";
import { keyedHash } from "@/lib/server/storage/vault";
import { inChild } from "@/lib/worker/child";
import { loadJob } from "@/lib/worker/jobs";

async function makeScrubber({ inputs, id }: ContainerPlace): Promise<FromHost<ExcerptScrubber>> {
  const { job, workspace } = await loadJob(inputs);
  const state = await readState(workspace, workspace.serial);
  const secrets = await inChild({ minutes: 0.5 }, (evaluator) => evaluator.secretsOfLog(job, id, state));
  return "found" in secrets ? { found: excerptScrubber(secrets.found) } : secrets;
}

const known = new LRUCache<string, Promise<FromHost<ExcerptScrubber>>>({ max: 100, ttl: 60_000, ttlAutopurge: true });

/**
 * Only an evaluation can tell a container's secrets. Its answer is kept while a page goes on asking and the workspace
 * does not change. A failure is kept for a minute, so that it too costs no process for each poll.
 */
export async function scrubberFor(place: ContainerPlace): Promise<FromHost<ExcerptScrubber>> {
  const { revision } = await db().workspace.findUniqueOrThrow({ where: { id: place.inputs.workspaceId } });
  const key = keyedHash(JSON.stringify([revision, place]));
  const making = known.get(key) ?? makeScrubber(place).catch((error) => ({ failure: toRefusal(error).message }));
  if (!known.has(key)) known.set(key, making);
  const made = await making;
  if ("found" in made) known.set(key, making);
  return made;
}
