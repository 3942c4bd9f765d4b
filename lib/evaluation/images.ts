import type { UsableHost } from "@/lib/jobs/hosts";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import { ImageLookup } from "@/lib/providers/docker/image/lookup";
import { isTag } from "@/lib/providers/docker/image/reference";
import { digestOf, type TaggedImage, type TagHolder } from "@/lib/providers/docker/image/tags";
import { itemsAt, textAt } from "@/lib/review/findings/detector";
import { IMAGE_PATHS } from "@/lib/review/images/needs";
import { isConcealed } from "@/lib/values/flags";
import { valueAt } from "@/lib/values/path";
import { fromHost } from "./hosts";
import type { OpenRecord } from "./records";

/** A secret name is not stored in the clear. An image that is built is not a tag's to change. */
function holderOf({ record: { address }, value }: OpenRecord): TagHolder | undefined {
  const path = address.mode === "managed" && address.type !== "docker_tag" && IMAGE_PATHS.get(address.type);
  const name = path && itemsAt(value, "build").length === 0 ? valueAt(value, path) : undefined;
  if (name?.kind !== "string" || isConcealed(name) || !isTag(name.value)) return undefined;
  return { name: name.value, imageId: textAt(value, "image_id"), objectId: textAt(value, "id") };
}

async function imageOf(lookup: ImageLookup, { name, imageId, objectId }: TagHolder): Promise<TaggedImage | undefined> {
  const running = imageId ? { id: imageId } : await lookup.runBy(objectId ?? "");
  if (!running || "digest" in running) return running && { name, ...running };
  const held = await lookup.held(running.id);
  return held && { name, id: held.Id, digest: digestOf(held, name) };
}

/** The image of each holder, from the first of the hosts that has it. A host that does not answer fails nothing. */
export function findImages(
  hosts: readonly UsableHost[],
  holders: readonly (TagHolder | undefined)[],
): Promise<(TaggedImage | undefined)[]> {
  const lookups = hosts.map(({ endpoint }) => new ImageLookup(new DockerClient(endpoint)));
  async function find(holder: TagHolder): Promise<TaggedImage | undefined> {
    for (const lookup of lookups) {
      const answer = await fromHost(() => imageOf(lookup, holder));
      if ("found" in answer && answer.found) return answer.found;
    }
    return undefined;
  }
  return Promise.all(holders.map((holder) => holder && find(holder)));
}

/** For each record that names a tag, the image that it has on the workspace's host. */
export const taggedImages = (
  hosts: readonly UsableHost[],
  records: readonly OpenRecord[],
): Promise<(TaggedImage | undefined)[]> =>
  findImages(
    hosts.filter(({ isWorkspaceHost }) => isWorkspaceHost),
    records.map(holderOf),
  );
