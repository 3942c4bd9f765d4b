import pLimit from "p-limit";
import type { ApplyContext, Change, Provider, Stored } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { inspectImage } from "@/lib/providers/docker/image/pull";
import { fullName } from "@/lib/providers/docker/image/reference";
import { isReserved } from "@/lib/providers/docker/volume/reserved";
import { attribute, toPlain } from "@/lib/providers/sdk/plain";
import { failCall } from "@/lib/providers/sdk/validation";
import { sameValue } from "@/lib/values/compare";
import { children } from "@/lib/values/parts";
import type { Value } from "@/lib/values/value";
import { cannotTakeOver, failTaken, unlessDockerFails } from "./claims";
import { whoseAt } from "./locate";
import { builtNames, type ExclusiveType, isExclusive, keys, kindOf } from "./names";
import type { Holders, Register } from "./register";
import { stranger, whose } from "./whose";

const CONCURRENT_CHECKS = 10;

function textOf(stored: Stored | undefined, name: string): string | undefined {
  const value = attribute(stored?.value, name);
  return value?.kind === "string" ? value.value : undefined;
}

const namesIn = (type: string, stored: Stored | undefined): string[] =>
  stored && /image|tag/.test(type) ? builtNames(type, toPlain(stored.value) as object) : [];

const namesBuilt = ({ type, prior, planned }: Change): string[] => (prior ? [] : namesIn(type, planned));

/** A state that moved in can have a name, or the start of an id, where an id should be. */
async function whoseRecord(docker: DockerClient, type: ExclusiveType, id: string): Promise<Holders> {
  const isWhole = type === "docker_volume" || /^[0-9a-f]{64}$/.test(id);
  const holders = isWhole && (await whose(docker, { type, id }));
  return holders && !holders.other ? holders : whoseAt(docker, type, id);
}

const cannotOverwrite = (other: string): string =>
  `An image of this name is in use by ${other}, which would get this one in its place. Choose another name or tag.`;

const WAYS_TO_A_VOLUME = ["name", "volumes", "mounts", "task_spec", "driver_opts"];
const ONLY_BY_RESTORING = "No workspace can mount or manage a snapshot. Restore it from its volume's page.";

function namesSnapshot(value: Value | undefined): boolean {
  if (!value) return false;
  return value.kind === "string" ? isReserved(value.value) : children(value).some(namesSnapshot);
}

/** Unlike another workspace's volume, a snapshot cannot be shared by approving a finding. */
function refuseSnapshots({ planned }: Change): void {
  const way = WAYS_TO_A_VOLUME.find((name) => namesSnapshot(attribute(planned?.value, name)));
  if (way) failCall("That is a snapshot", ONLY_BY_RESTORING, [way]);
}

/** Why a change would harm another workspace, if it would. What is not yet known raises nothing. */
async function objection(docker: DockerClient, change: Change): Promise<string | undefined> {
  const { type, prior, planned } = change;
  for (const id of namesBuilt(change)) {
    const other = stranger(await whose(docker, { type: "docker_image", id }));
    if (other) return cannotOverwrite(other);
  }
  if (!isExclusive(type)) return undefined;
  // Docker refuses a second container or network of one name, but hands a volume over.
  const id = prior ? textOf(prior, "id") : type === "docker_volume" ? textOf(planned, "name") : undefined;
  if (!id) return undefined;
  const { isOurs, other } = await (prior ? whoseRecord : whoseAt)(docker, type, id);
  if (!other || !prior) return other && cannotTakeOver(type, other);
  const advice = isOurs
    ? "This workspace manages it too. Forget it in one of the two"
    : "What this workspace managed under that name is not on this host. Forget it here";
  return `That is a ${kindOf(type)} of ${other}, so it cannot be changed or destroyed here. ${advice}, which changes nothing on the host.`;
}

/** An image is shared, so it stays for as long as another workspace uses it. */
async function keepsImage(
  docker: DockerClient,
  { type, prior, planned }: Change,
  context: ApplyContext,
): Promise<boolean> {
  const id = type === "docker_image" && !planned ? textOf(prior, "name") : undefined;
  const kept = attribute(prior?.value, "keep_locally");
  if (!id || (kept?.kind === "bool" && kept.value) || docker.prefetched.has(fullName(id))) return false;
  const found = await inspectImage(docker, textOf(prior, "image_id") ?? id);
  // With its last name goes the image itself, which a container may run by its id.
  const imageId = found?.RepoTags?.some((tag) => fullName(tag) !== fullName(id)) ? undefined : found?.Id;
  const { other } = await whose(docker, { type: "docker_image", id, imageId });
  if (other) context.warn({ summary: "The image stays on the host", detail: `It is in use by ${other}.` });
  return other !== undefined;
}

/** Tells the register of the images that a change makes or gives up, before state does. */
async function registerImages(docker: DockerClient, register: Register, change: Change): Promise<void> {
  const { type, prior, planned } = change;
  for (const name of namesBuilt(change)) {
    const other = stranger(await register.claim(keys.builtImage(name)));
    if (other) failTaken(cannotOverwrite(other));
  }
  const managed = type === "docker_image" && !prior && textOf(planned, "name");
  if (managed) await register.share(keys.image(managed));
  // Otherwise its users would keep its builder from building it again, as after a build that failed.
  for (const id of planned ? [] : namesIn(type, prior))
    if ((await whose(docker, { type: "docker_image", id })).other) await register.share(keys.leftImage(id), true);
}

/** Keeps a provider to its own workspace's objects, and those of none. Without a register, it changes nothing. */
export function confine(provider: Provider, client: () => DockerClient): Provider {
  async function check(change: Change, onFailure?: typeof unlessDockerFails): Promise<void> {
    if (client().endpoint.register) refuseSnapshots(change);
    const detail = client().endpoint.register && (await objection(client(), change).catch(onFailure));
    if (detail) failTaken(detail);
  }
  // A plan can be made while its host is down. Its apply asks again.
  const checkPlanned = (change: Change): Promise<void> => check(change, unlessDockerFails);
  const isStrangers = async (type: string, id: string | undefined): Promise<boolean> =>
    isExclusive(type) && !!id && !!stranger(await whoseRecord(client(), type, id));

  async function applyChange(change: Change, context: ApplyContext): Promise<Stored | undefined> {
    const docker = client();
    const { register } = docker.endpoint;
    if (!register) return provider.applyChange(change, context);
    // A create of any other kind claims its name itself.
    if (change.prior || !isExclusive(change.type)) await check(change);
    else refuseSnapshots(change);
    await registerImages(docker, register, change);
    return (await keepsImage(docker, change, context)) ? undefined : provider.applyChange(change, context);
  }

  return {
    ...provider,
    // What another workspace has made under the name of our lost object is not that object.
    read: async (type, prior, context) =>
      (await isStrangers(type, textOf(prior, "id"))) ? undefined : provider.read(type, prior, context),
    async import(type, id, context) {
      if (client().endpoint.register && isReserved(id)) failCall("That is a snapshot", ONLY_BY_RESTORING);
      const other = isExclusive(type) && (await whoseAt(client(), type, id)).other;
      return other ? failTaken(cannotTakeOver(type, other)) : provider.import(type, id, context);
    },
    async planChange(type, change, context) {
      const planned = await provider.planChange(type, change, context);
      const { prior } = change;
      if (!prior || !sameValue(prior.value, planned.value)) await checkPlanned({ type, prior, planned });
      return planned;
    },
    planDelete: (type, prior) => checkPlanned({ type, prior }),
    async prepare(changes, context, all) {
      const inTurn = pLimit(CONCURRENT_CHECKS);
      await Promise.all(changes.map((change) => inTurn(check, change)));
      await provider.prepare?.(changes, context, all);
    },
    applyChange,
    async settle(type, note, context) {
      const id = await provider.settle?.(type, note, context);
      return (await isStrangers(type, id)) ? undefined : id;
    },
  };
}
