import { computed, optional, replacing, required } from "@/lib/providers/fields";
import { defineResource } from "@/lib/providers/resource";
import { t } from "@/lib/values/type";
import { buildBlock } from "./build-schema";
import type { DockerClient } from "./client";
import { ensureImage, inspectImage, pullImage } from "./pull";
import { timeoutsBlock, unsupported } from "./shared";

const repositoryOf = (name: string): string => name.replace(/@.*$/, "").replace(/:[^/]*$/, "");

export const image = defineResource({
  schema: {
    id: computed(t.string),
    image_id: computed(t.string),
    repo_digest: computed(t.string),
    keep_locally: optional(t.bool),
    force_remove: optional(t.bool),
    timeouts: timeoutsBlock,
    ...replacing({
      name: required(t.string),
      platform: optional(t.string),
      pull_triggers: optional(t.set(t.string)),
      triggers: optional(t.map(t.string)),
      build: { ...buildBlock, conflictsWith: ["pull_triggers"], validate: unsupported },
    }),
  },
  async create(docker: DockerClient, { name, platform, pull_triggers, timeouts }, context) {
    const options = { platform, timeout: timeouts?.create };
    // A trigger asks for the registry's image, even where the engine has kept an older one of that name.
    if (pull_triggers?.length) await pullImage(docker, name, options, context);
    const { Id } = await ensureImage(docker, name, options, context);
    return { id: Id + name };
  },
  async read(docker, { name }) {
    const found = await inspectImage(docker, name);
    if (!found) return undefined;
    const digests = found.RepoDigests ?? [];
    const own = digests.find((digest) => repositoryOf(digest) === repositoryOf(name));
    return { id: found.Id + name, image_id: found.Id, repo_digest: own ?? digests[0] ?? "" };
  },
  async delete(docker, { name, image_id, keep_locally, force_remove }) {
    if (keep_locally) return;
    // If the tag has moved on, it names an image that is not ours to remove.
    const target = image_id && (await inspectImage(docker, name))?.Id !== image_id ? image_id : name;
    await docker.find(`remove image ${name}`, (api) => api.getImage(target).remove({ force: force_remove ?? false }));
  },
});
