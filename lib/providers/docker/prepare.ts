import pLimit from "p-limit";
import type { CallContext, Change, PrepareContext } from "@/lib/engine/provider";
import type { Attributes, Fields } from "@/lib/providers/sdk/fields";
import { upgradeState } from "@/lib/providers/sdk/lifecycle";
import { toAttributes } from "@/lib/providers/sdk/plain";
import { checkChange } from "./checks/check";
import { checkNetworks } from "./checks/networks-on-host";
import { checkNamesAndPorts } from "./checks/taken";
import type { DockerClient } from "./connection/client";
import { requireEngineSupport } from "./container/request";
import { containerSchema } from "./container/schema";
import { imageSchema, tagSchema } from "./image/image";
import {
  buildFirst,
  canBuildFirst,
  type Image,
  plannedBuilds,
  failIfRivals,
  shareBuilds,
} from "./image/prepare-builds";
import { takePins } from "./image/pins";
import { prefetchImage, type PullOptions } from "./image/pull";
import { fullName, isImageId, parseReference } from "./image/reference";
import { type KeptImage, stagingOf } from "./image/staging";
import { registryImageSchema } from "./registry/image";
import { serviceSchema } from "./swarm/service-schema";

const concurrentImages = 4;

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

const staying = <Of extends Fields>(context: PrepareContext, type: string, schema: Of): Attributes<Of>[] =>
  context.staying(type).map((attributes) => toAttributes(schema, upgradeState(schema, attributes)));

/** What must stay on the engine though no container may be using it. */
function keptImages(images: readonly Image[], changes: readonly Change[], context: PrepareContext): KeptImage[] {
  // A service that is updated may be letting go of its image, and keeps it through its containers if not.
  const isUpdated = changes.some(({ type, prior, planned }) => type === "docker_service" && prior && planned);
  const services = isUpdated ? [] : staying(context, "docker_service", serviceSchema);
  const ofNewContainers = objects(changes, "planned", "docker_container", containerSchema).map(({ image }) => image);
  return [
    ...images.map(({ name, image_id }) => ({
      name,
      id: isImageId(name) || parseReference(name).digest ? image_id : undefined,
    })),
    ...services.flatMap(({ task_spec }) => task_spec[0]?.container_spec.map(({ image }) => ({ name: image })) ?? []),
    ...ofNewContainers.flatMap((id) => (id && isImageId(id) ? { name: id, id } : [])),
  ];
}

/** The images to pull, each with the change that asks for it. */
function neededPulls(docker: DockerClient, changes: readonly Change[], made: readonly string[]) {
  const { kept } = stagingOf(docker);
  const removed = objects(changes, "prior", "docker_image", imageSchema).filter(
    ({ name, keep_locally }) => !keep_locally && !kept.some((other) => fullName(other.name) === fullName(name)),
  );
  const needed = new Map<string, PullOptions & { name: string; change: Change }>();
  function need(change: Change, name: string | undefined, options: PullOptions): void {
    if (!name || isImageId(name) || made.includes(fullName(name))) return;
    const isFresh = options.isFresh || needed.get(fullName(name))?.isFresh;
    needed.set(fullName(name), { ...options, isFresh, name, change });
  }
  for (const change of changes)
    for (const { image, platform, timeouts } of objects([change], "planned", "docker_container", containerSchema))
      need(change, image, { platform, timeout: timeouts?.create });
  for (const change of changes)
    for (const { name, platform, pull_triggers, timeouts } of objects(
      [change],
      "planned",
      "docker_image",
      imageSchema,
    )) {
      const isFresh = !!pull_triggers?.length || removed.some((old) => old.name === name);
      need(change, name, { platform, timeout: timeouts?.create, isFresh });
    }
  return [...needed.values()];
}

/** Works on a few images at a time. A failure is thrown once the others have ended. */
async function forEachImage<Item extends Readonly<{ change: Change }>>(
  items: readonly Item[],
  context: PrepareContext,
  work: (item: Item, context: CallContext) => Promise<void>,
): Promise<void> {
  const inTurn = pLimit(concurrentImages);
  const all = items.map((item) =>
    inTurn(() => (context.signal.aborted ? undefined : context.about(item.change, (own) => work(item, own)))),
  );
  await Promise.allSettled(all);
  await Promise.all(all);
}

/** Does what may fail before anything is deleted, so that a mistyped tag or a broken build takes no service down. */
export async function prepare(
  docker: DockerClient,
  changes: readonly Change[],
  context: PrepareContext,
  all: readonly Change[],
): Promise<void> {
  const [images, builds] = [staying(context, "docker_image", imageSchema), plannedBuilds(changes)];
  await failIfRivals(builds, context);
  shareBuilds(
    docker,
    builds.filter(({ change }) => !change.replaces),
    images,
  );
  await takePins(docker, changes, context);
  const made = madeNames(all);
  const prefetch = (pulls: ReturnType<typeof neededPulls>): Promise<void> =>
    forEachImage(pulls, context, ({ name, ...options }, own) => prefetchImage(docker, name, options, own));
  if (all.every(({ planned }) => planned)) {
    const { pins } = stagingOf(docker);
    return prefetch(neededPulls(docker, changes, made).filter(({ name }) => pins.has(fullName(name))));
  }

  stagingOf(docker).kept = keptImages(images, changes, context);
  // The host may have been out of reach during the plan, and a saved plan's files may have gone since.
  for (const change of changes.filter(({ planned }) => planned)) {
    await context.about(change, async (own) => {
      await checkChange(docker, change, () => context.awaitedBy(change), own);
      for (const container of objects([change], "planned", "docker_container", containerSchema))
        await requireEngineSupport(docker, container);
    });
  }
  await checkNamesAndPorts(docker, changes, context, all);
  await checkNetworks(docker, changes, context, all);

  await prefetch(neededPulls(docker, changes, made));
  const toBeGiven = [...made, ...stagingOf(docker).waiting.keys()];
  await forEachImage(builds, context, async (build, own) => {
    if (canBuildFirst(docker, build, toBeGiven, context)) await buildFirst(docker, build, own);
  });
}
