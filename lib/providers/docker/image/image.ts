import type { ImageInspectInfo } from "dockerode";
import { WAS_THERE } from "@/lib/engine/release/was-there";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { flag, text, textMap, textSet, timeoutsBlock } from "@/lib/providers/docker/shared";
import { computed, derivedFrom, optionalComputed, replacing, required } from "@/lib/providers/sdk/fields";
import { NOTES } from "@/lib/providers/sdk/private-data";
import { defineDataSource, defineResource } from "@/lib/providers/sdk/resource";
import { failCall } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";
import { buildBlock } from "./build-schema";
import { buildAndTag } from "./builds";
import { noteImageOnHost, wasOnHost } from "./found";
import { ensureImage, imageForStep, inspectImage } from "./pull";
import { repositoryOf } from "./reference";
import { removeImage } from "./remove";
import { tagImage } from "./staging";

function repoDigest({ RepoDigests }: ImageInspectInfo, name: string): string {
  const digests = RepoDigests ?? [];
  return digests.find((digest) => repositoryOf(digest) === repositoryOf(name)) ?? digests[0] ?? "";
}

function failMissing(name: string, argument: string): never {
  const detail = `The engine has no image ${name}. Correct the name, or pull it with a docker_image resource.`;
  failCall("Could not find the image", detail, [argument]);
}

export const imageSchema = {
  ...derivedFrom(["name"], { id: computed(t.string), repo_digest: computed(t.string) }),
  image_id: computed(t.string),
  keep_locally: flag,
  force_remove: flag,
  timeouts: timeoutsBlock,
  ...replacing({
    name: required(t.string),
    platform: text,
    pull_triggers: textSet,
    triggers: textMap,
    build: { ...buildBlock, conflictsWith: ["pull_triggers"] },
  }),
} as const;

const FOUND = { origin: "found" };

export const image = defineResource({
  schema: imageSchema,
  async create(docker: DockerClient, { name, platform, pull_triggers, timeouts, build: [build] }, context) {
    const options = { platform, timeout: timeouts?.create, isFresh: !!pull_triggers?.length };
    if (context.isWatched) await noteImageOnHost(docker, name);
    if (build) await buildAndTag(docker, { name, build, ...options }, context);
    else await ensureImage(docker, name, options, context);
    return context.isWatched && (await wasOnHost(docker, name)) ? { [NOTES]: FOUND } : {};
  },
  async read(docker, { name }) {
    const found = await inspectImage(docker, name);
    return found && { id: found.Id + name, image_id: found.Id, repo_digest: repoDigest(found, name) };
  },
  delete: (docker, old, context) => old.keep_locally || removeImage(docker, old, context),
  release: {
    retires: () => "last",
    whyKept: async (_docker, _made, { origin }) => (origin === FOUND.origin ? WAS_THERE : undefined),
    async restore(docker, { name, image_id = name, build: [build] }) {
      if (!(await inspectImage(docker, image_id))) return false;
      for (const tag of [name, ...(build?.tag ?? [])])
        if ((await inspectImage(docker, tag))?.Id !== image_id) await tagImage(docker, image_id, tag);
      return true;
    },
  },
});

export const imageDataSource = defineDataSource({
  schema: {
    id: optionalComputed(t.string),
    name: required(t.string),
    ...derivedFrom(["name"], { repo_digest: computed(t.string) }),
  },
  async read(docker: DockerClient, { name }) {
    const found = (await inspectImage(docker, name)) ?? failMissing(name, "name");
    return { id: found.Id, repo_digest: repoDigest(found, name) };
  },
});

export const tagSchema = {
  ...derivedFrom(["source_image", "target_image"], { id: optionalComputed(t.string) }),
  source_image_id: computed(t.string),
  ...replacing({ source_image: required(t.string), target_image: required(t.string), tag_triggers: textSet }),
} as const;

/** As with the reference, a destroy leaves the name on the engine. */
export const tag = defineResource({
  schema: tagSchema,
  async create(docker: DockerClient, { source_image, target_image }) {
    const { Id } = (await imageForStep(docker, source_image)) ?? failMissing(source_image, "source_image");
    await docker.call(`tag image ${source_image}`, (api) => api.getImage(Id).tag({ repo: target_image }));
    return { id: `${source_image}.${target_image}`, source_image_id: Id };
  },
  // A name that is gone, or no longer stands for the source, has to be given again.
  async read(docker, { source_image, target_image, source_image_id }) {
    const [source, target] = await Promise.all([source_image, target_image].map((name) => inspectImage(docker, name)));
    return target && target.Id === (source?.Id ?? source_image_id) ? { source_image_id: target.Id } : undefined;
  },
});
