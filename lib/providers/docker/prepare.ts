import pLimit from "p-limit";
import type { CallContext, Change } from "@/lib/engine/provider";
import type { Attributes, Fields } from "@/lib/providers/sdk/fields";
import { toAttributes } from "@/lib/providers/sdk/plain";
import type { DockerClient } from "./connection/client";
import { requireEngineSupport } from "./container/request";
import { containerSchema } from "./container/schema";
import { imageSchema, tagSchema } from "./image/image";
import { ensureImage, type PullOptions } from "./image/pull";
import { fullName, isImageId } from "./image/reference";
import { registryImageSchema } from "./registry/image";

const concurrentPulls = 4;

/** The objects of a type that are created, or deleted. What is not yet known is undefined, whatever its type says. */
const objects = <Of extends Fields>(
  changes: readonly Change[],
  side: "planned" | "prior",
  type: string,
  schema: Of,
): Attributes<Of>[] =>
  changes.flatMap((change) => {
    const isAlone = change.type === type && !(change.prior && change.planned);
    return isAlone && change[side] ? [toAttributes(schema, change[side].value)] : [];
  });

/** The names that an apply builds, tags or pushes, and which therefore need not exist before it. */
const madeNames = (changes: readonly Change[]): string[] =>
  [
    ...objects(changes, "planned", "docker_image", imageSchema).flatMap(({ name, build: [build] }) =>
      build ? [name, ...(build.tag ?? [])] : [],
    ),
    ...objects(changes, "planned", "docker_registry_image", registryImageSchema).map(({ name }) => name),
    ...objects(changes, "planned", "docker_tag", tagSchema).map(({ target_image }) => target_image),
  ].flatMap((name) => (name ? fullName(name) : []));

/** Does what may fail before anything is deleted, so that a mistyped tag or an outage takes no service down. */
export async function prepare(
  docker: DockerClient,
  changes: readonly Change[],
  context: CallContext,
  all: readonly Change[],
): Promise<void> {
  if (all.every(({ planned }) => planned)) return;
  const containers = objects(changes, "planned", "docker_container", containerSchema);
  for (const container of containers) await requireEngineSupport(docker, container);

  const made = madeNames(all);
  const removed = objects(changes, "prior", "docker_image", imageSchema).filter(({ keep_locally }) => !keep_locally);
  const needed = new Map<string, PullOptions & { name: string }>();
  function need(name: string | undefined, options: PullOptions): void {
    if (name && !isImageId(name) && !made.includes(fullName(name))) needed.set(fullName(name), { ...options, name });
  }
  for (const { image, platform, timeouts } of containers) need(image, { platform, timeout: timeouts?.create });
  for (const { name, platform, pull_triggers, timeouts } of objects(changes, "planned", "docker_image", imageSchema)) {
    const isFresh = !!pull_triggers?.length || removed.some((old) => old.name === name);
    need(name, { platform, timeout: timeouts?.create, isFresh });
  }

  const inTurn = pLimit(concurrentPulls);
  const pulls = [...needed].map(([key, { name, ...options }]) =>
    inTurn(async () => {
      if (context.signal.aborted) return;
      await ensureImage(docker, name, options, context);
      docker.prefetched.set(key, options);
    }),
  );
  await Promise.allSettled(pulls);
  await Promise.all(pulls);
}
