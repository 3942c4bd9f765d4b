import pLimit from "p-limit";
import { groupBy } from "@/lib/collections/maps";
import { blockAddress } from "@/lib/config/addresses/address";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { fullName, isImageId } from "@/lib/providers/docker/image/reference";
import type { OwnLogin } from "@/lib/providers/docker/registry/logins";
import {
  type Context,
  creates,
  type Detection,
  type Detector,
  hostKey,
  itemsAt,
  textAt,
} from "@/lib/review/findings/detector";
import { SERVICE_CONTAINER } from "@/lib/review/findings/mounts";
import { valueAt } from "@/lib/values/path";
import type { Path } from "@/lib/values/value";

const CONCURRENT_QUESTIONS = 4;

const IMAGE_PATHS = new Map<string, Path>([
  ["docker_image", ["name"]],
  ["docker_container", ["image"]],
  ["docker_service", [...SERVICE_CONTAINER, "image"]],
  ["docker_tag", ["source_image"]],
]);

type Need = Readonly<{ change: ResourceChange; path: Path; name: string }>;

/** The names that a change builds, tags or pushes. */
function namesMade({ address: { type }, after }: ResourceChange): (string | undefined)[] {
  if (type === "docker_tag") return [textAt(after, "target_image")];
  if (type === "docker_registry_image") return [textAt(after, "name")];
  const isBuilt =
    type === "docker_image" && (itemsAt(after, "build").length > 0 || valueAt(after, ["build"])?.kind === "unknown");
  return isBuilt ? [textAt(after, "name"), ...itemsAt(after, "build", 0, "tag").map((tag) => textAt(tag))] : [];
}

function needOf(change: ResourceChange): Need[] {
  const path = IMAGE_PATHS.get(change.address.type);
  const name = path && textAt(change.after, ...path);
  return name && (creates(change) || name !== textAt(change.before, ...path)) && namesMade(change)[0] !== name
    ? [{ change, path, name }]
    : [];
}

function loginOf({ after }: ResourceChange): OwnLogin | undefined {
  const [address, username, password] = ["server_address", "username", "password"].map((name) =>
    textAt(after, "auth", 0, name),
  );
  return address ? { address, username, password } : undefined;
}

async function whyMissing({ ask, skip, mention }: Context, { change, path, name }: Need): Promise<string | undefined> {
  if (mention(change.after, ...path) !== name)
    return void skip(change, "The image's name is sensitive, so no one was asked for it.");
  if ((await ask(change, (host) => host.hasImage(name))) !== false) return undefined;
  if (isImageId(name)) return `The host has no image ${name}, and an id cannot be pulled.`;
  if (change.address.type === "docker_tag") return `The host has no image ${name}, and a docker_tag does not pull one.`;
  const canPull = await ask(change, (host) => host.canPull(name, loginOf(change)));
  return canPull === false ? `The image ${name} is not on the host, and its registry does not offer it.` : undefined;
}

export const imageMissing: Detector = {
  code: "image-missing",
  severity: "error",
  async inspect(context) {
    const changes = context.changes.filter(({ address }) => address.mode === "managed");
    const made = new Set(
      changes
        .filter(creates)
        .flatMap(namesMade)
        .flatMap((name) => (name ? fullName(name) : [])),
    );
    const needs = changes.flatMap(needOf).filter(({ name }) => !made.has(fullName(name)));
    const inTurn = pLimit(CONCURRENT_QUESTIONS);

    async function ofImage(all: readonly Need[]): Promise<Detection[]> {
      // Where a docker_image pulls it, the mistake is there.
      const pulls = all.filter(({ change }) => change.address.type === "docker_image");
      const blamed = pulls.length > 0 ? pulls : all;
      const message = await inTurn(() => whyMissing(context, blamed[0]));
      if (!message) return [];
      return Array.from(groupBy(blamed, ({ change }) => blockAddress(change.address)).values(), (alike) => ({
        about: alike.map(({ change }) => change),
        at: String(alike[0].path[0]),
        message,
        fix: "Correct the name or the tag. A private image needs a registry login.",
      }));
    }
    const byImage = groupBy(needs, ({ change, name }) => `${hostKey(context, change)} ${fullName(name)}`);
    return (await Promise.all(Array.from(byImage.values(), ofImage))).flat();
  },
};
