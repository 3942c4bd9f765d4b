import pLimit from "p-limit";
import { groupBy } from "@/lib/collections/maps";
import { blockAddress } from "@/lib/config/addresses/address";
import { referenceGraph } from "@/lib/config/graph/graph";
import { reconnect } from "@/lib/engine/apply/recheck";
import { awaitedTypes } from "@/lib/engine/awaited";
import type { Environment } from "@/lib/engine/environment";
import type { ImagePin, ResourceChange } from "@/lib/engine/plan/changes";
import { ProviderError } from "@/lib/engine/provider";
import type { Plan } from "@/lib/engine/types";
import type { ImageLookup } from "@/lib/providers/docker/image/lookup";
import { fullName, isTag } from "@/lib/providers/docker/image/reference";
import type { TaggedImage } from "@/lib/providers/docker/image/tags";
import type { DockerProvider } from "@/lib/providers/docker/provider";
import { creates, textAt } from "@/lib/review/findings/detector";
import { recordKey } from "@/lib/state/state";
import { isConcealed, SECRET_TEXT } from "@/lib/values/flags";
import { valueAt } from "@/lib/values/path";
import { imageOf, madeBy, type Need, needsOf } from "./needs";
import { pulledAfresh, resolveRecorded, resolveToday, unresolved, type Wanted } from "./resolve";
import { isNamedLater } from "./unknown-names";

const CONCURRENT_QUESTIONS = 16;

type RecordedImage = TaggedImage & Readonly<{ objectId?: string; isPromoted?: boolean }>;

/** What each resource ran in the version that a run goes back to, or that it promotes, by its key. */
export type RecordedImages = ReadonlyMap<string, RecordedImage>;

const isSecret = ({ change, path }: Need): boolean => isConcealed(valueAt(change.after, path)!);
const isService = ({ change }: Need): boolean => change.address.type === "docker_service";
const tagKey = (need: Need): string => `${need.change.provider} ${isService(need)} ${fullName(need.name)}`;

async function lookupsFor(
  environment: Environment,
  plan: Plan,
  needs: readonly Need[],
): Promise<Map<string, ImageLookup>> {
  if (needs.length === 0) return new Map();
  const providers = needs.map(({ change }) => change.provider);
  const { connections } = await reconnect(environment, plan, providers);
  return new Map(
    [...connections].flatMap(([address, { provider }]) =>
      "images" in provider ? [[address, (provider as DockerProvider).images()] as const] : [],
    ),
  );
}

/** The resources that have a recorded image under the name that they ask for. A name that is built is the build's to give. */
function withRecords(plan: Plan, recorded: RecordedImages): (Need & Readonly<{ image: RecordedImage }>)[] {
  if (recorded.size === 0) return [];
  const made = madeBy(plan.changes);
  return plan.changes.flatMap(imageOf).flatMap((need) => {
    const image = recorded.get(recordKey(need.change));
    const applies = image && fullName(image.name) === fullName(need.name) && !made.has(fullName(need.name));
    return applies && !isSecret(need) ? { ...need, image } : [];
  });
}

/** A tag means one image on a host. A docker_image has the say, and then the first resource that is made. */
function recordsByTag(plan: Plan, recorded: RecordedImages): Map<string, RecordedImage> {
  const groups = groupBy(withRecords(plan, recorded), tagKey);
  return new Map(
    Array.from(groups, ([key, all]) => {
      const manager = all.find(({ change }) => change.address.type === "docker_image");
      return [key, (manager ?? all.find(({ change }) => creates(change)) ?? all[0]).image];
    }),
  );
}

async function recordedPin(wanted: Wanted, image: TaggedImage | undefined): Promise<ImagePin | undefined> {
  return image && !(await wanted.lookup.isBuiltByStranger(wanted.name)) ? resolveRecorded(wanted, image) : undefined;
}

/** A resource that a plan leaves with another image than was recorded. */
export type OffRecord = Readonly<{ key: string; image: TaggedImage; canBeHad: boolean }>;

export async function offRecord(environment: Environment, plan: Plan, recorded: RecordedImages): Promise<OffRecord[]> {
  const byTag = recordsByTag(plan, recorded);
  const idOf = ({ change }: Need): string => textAt(change.before, "id") ?? "";
  const isSameContainer = (need: Need): boolean =>
    need.change.address.type === "docker_container" && recorded.get(recordKey(need.change))?.objectId === idOf(need);
  const asked = new Set(needsOf(plan.changes).map(({ change }) => change));
  const staying = withRecords(plan, recorded).filter(
    (need) => !asked.has(need.change) && !isSameContainer(need) && byTag.get(tagKey(need))?.id === need.image.id,
  );
  const lookups = await lookupsFor(environment, plan, staying);
  async function check(need: (typeof staying)[number]): Promise<OffRecord[]> {
    const { change, name, image } = need;
    const lookup = lookups.get(change.provider);
    const now = lookup && (textAt(change.before, "image_id") ?? (await lookup.runBy(idOf(need)))?.id);
    if (!now || now === image.id) return [];
    // Hosts of different platforms or image stores give one digest different ids.
    const held = image.digest && !isService(need) ? await lookup.held(now) : undefined;
    if (held?.RepoDigests?.some((other) => other.endsWith(`@${image.digest}`))) return [];
    const pin = await recordedPin({ name, needs: [need], isService: isService(need), lookup }, image);
    return [{ key: recordKey(change), image, canBeHad: pin !== undefined }];
  }
  const unlessUnasked = (thrown: unknown): Promise<never> | OffRecord[] =>
    thrown instanceof ProviderError ? [] : Promise.reject(thrown);
  return (await Promise.all(staying.map((need) => check(need).catch(unlessUnasked)))).flat();
}

/** The plan, with the image that each change will get. Nothing is asked for a plan that needs no image by its tag. */
export async function pinImages(
  environment: Environment,
  plan: Plan,
  recorded: RecordedImages = new Map(),
  pulls: readonly string[] = [],
): Promise<Plan> {
  const pins = new Map<ResourceChange, ImagePin>();
  const graph = referenceGraph(environment.configuration);
  const acting = plan.changes.filter(({ action }) => action !== "no-op");
  for (const change of acting)
    if (isNamedLater(graph, change))
      pins.set(change, { name: "the image", unresolved: "Its name is known only during the apply." });

  const tags = needsOf(plan.changes).filter(({ name }) => isTag(name));
  for (const { change } of tags.filter(isSecret))
    pins.set(change, { name: SECRET_TEXT, unresolved: "The image's name is sensitive, so no one was asked for it." });

  const open = tags.filter((need) => !isSecret(need));
  const lookups = await lookupsFor(environment, plan, open);
  const [byTag, isFresh] = [recordsByTag(plan, recorded), pulledAfresh(plan.changes)];
  const pending = new Set(acting.map(({ address }) => blockAddress(address)));
  const followsProvisioner = (block: string): boolean =>
    awaitedTypes(graph.get(block)!, ({ address }) => pending.has(address)).has("provisioner");
  async function resolve(needs: readonly Need[]): Promise<ImagePin> {
    const [first] = needs;
    const [{ name }, lookup] = [first, lookups.get(first.change.provider)];
    if (!lookup) return { name, unresolved: "Its Docker host is not known here." };
    const image = byTag.get(tagKey(first));
    if (
      !image?.isPromoted &&
      [...new Set(needs.map(({ change }) => blockAddress(change.address)))].some(followsProvisioner)
    )
      return { name, unresolved: "A provisioner runs first, and may build or push it." };
    const wanted = { name, needs, isService: isService(first), lookup };
    try {
      const isPulled = needs.some(isFresh) || pulls.map(fullName).includes(fullName(name));
      return (await recordedPin(wanted, image)) ?? (await resolveToday(wanted, isPulled));
    } catch (thrown) {
      return unresolved(wanted, thrown);
    }
  }
  const inTurn = pLimit(CONCURRENT_QUESTIONS);
  await Promise.all(
    Array.from(groupBy(open, tagKey).values(), async (needs) => {
      const pin = await inTurn(resolve, needs);
      for (const { change } of needs) pins.set(change, pin);
    }),
  );
  const changes = plan.changes.map((change) => (pins.has(change) ? { ...change, image: pins.get(change) } : change));
  return { ...plan, changes };
}
