import type { UsableHost } from "@/lib/jobs/hosts";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import { ImageLookup } from "@/lib/providers/docker/image/lookup";
import { isTag } from "@/lib/providers/docker/image/reference";
import { digestOf, type TaggedImage } from "@/lib/providers/docker/image/tags";
import { itemsAt, textAt } from "@/lib/review/findings/detector";
import { IMAGE_PATHS } from "@/lib/review/images/needs";
import { isConcealed } from "@/lib/values/flags";
import { valueAt } from "@/lib/values/path";
import { fromHost } from "./hosts";
import type { OpenRecord } from "./records";

/** A secret name is not stored in the clear. An image that is built is not a tag's to change. */
function tagOf({ record: { address }, value }: OpenRecord): string | undefined {
  const path = address.mode === "managed" && address.type !== "docker_tag" && IMAGE_PATHS.get(address.type);
  const name = path && itemsAt(value, "build").length === 0 ? valueAt(value, path) : undefined;
  return name?.kind === "string" && !isConcealed(name) && isTag(name.value) ? name.value : undefined;
}

async function imageOf(lookup: ImageLookup, { value }: OpenRecord, name: string): Promise<TaggedImage | undefined> {
  const id = textAt(value, "image_id");
  const running = id ? { id } : await lookup.runBy(textAt(value, "id") ?? "");
  if (!running || "digest" in running) return running && { name, ...running };
  const held = await lookup.held(running.id);
  return held && { name, id: held.Id, digest: digestOf(held, name) };
}

/** For each record that names a tag, the image that it has on the workspace's host. A host that does not answer fails nothing. */
export async function taggedImages(
  hosts: readonly UsableHost[],
  records: readonly OpenRecord[],
): Promise<(TaggedImage | undefined)[]> {
  const host = hosts.find(({ isWorkspaceHost }) => isWorkspaceHost);
  const lookup = host && new ImageLookup(new DockerClient(host.endpoint));
  return Promise.all(
    records.map(async (record) => {
      const name = tagOf(record);
      const answer = lookup && name ? await fromHost(() => imageOf(lookup, record, name)) : undefined;
      return answer && "found" in answer ? answer.found : undefined;
    }),
  );
}
