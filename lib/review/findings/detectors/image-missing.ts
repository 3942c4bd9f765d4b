import pLimit from "p-limit";
import { groupBy } from "@/lib/collections/maps";
import { blockAddress } from "@/lib/config/addresses/address";
import { fullName, isImageId } from "@/lib/providers/docker/image/reference";
import { type Context, type Detection, type Detector, hostKey } from "@/lib/review/findings/detector";
import { loginOf, type Need, needsOf } from "@/lib/review/images/needs";

const CONCURRENT_QUESTIONS = 4;

async function whyMissing({ ask, skip, mention }: Context, { change, path, name }: Need): Promise<string | undefined> {
  if (mention(change.after, ...path) !== name)
    return void skip(change, "The image's name is sensitive, so no one was asked for it.");
  const pin = change.image;
  // The apply goes by the digest, whatever has become of the tag.
  if (pin?.digest || pin?.isRecorded) return undefined;
  if ((await ask(change, (host) => host.hasImage(name))) !== false) return undefined;
  if (isImageId(name)) return `The host has no image ${name}, and an id cannot be pulled.`;
  if (change.address.type === "docker_tag") return `The host has no image ${name}, and a docker_tag does not pull one.`;
  if (pin?.unresolved) return void skip(change, pin.unresolved);
  const canPull = await ask(change, (host) => host.canPull(name, loginOf(change)));
  return canPull === false ? `The image ${name} is not on the host, and its registry does not offer it.` : undefined;
}

export const imageMissing: Detector = {
  code: "image-missing",
  severity: "error",
  async inspect(context) {
    const needs = needsOf(context.changes);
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
