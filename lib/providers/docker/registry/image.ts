import pLimit, { type LimitFunction } from "p-limit";
import { remember } from "@/lib/collections/maps";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { buildBlock } from "@/lib/providers/docker/image/build-schema";
import { buildAndTag } from "@/lib/providers/docker/image/builds";
import { follow } from "@/lib/providers/docker/image/messages";
import { fullName, parseReference, repositoryOf } from "@/lib/providers/docker/image/reference";
import { off, single, text, textMap, timeoutsBlock, timeoutSeconds } from "@/lib/providers/docker/shared";
import { computed, optionalComputed, replacing, required } from "@/lib/providers/sdk/fields";
import { UNKNOWN } from "@/lib/providers/sdk/plain";
import { defineResource } from "@/lib/providers/sdk/resource";
import { failCall } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";
import { requireAllowed } from "./allowed";
import { Repository } from "./client";
import { deleteTag } from "./delete-tag";
import { engineLogin, loginFor } from "./logins";

export const registryFields = {
  id: optionalComputed(t.string),
  name: required(t.string),
  insecure_skip_verify: off,
} as const;

export const authConfigBlock = single({
  address: required(t.string),
  username: text,
  password: { ...text, sensitive: true },
});

export const registryImageSchema = {
  ...registryFields,
  ...replacing({ name: registryFields.name, triggers: textMap, build: buildBlock }),
  sha256_digest: computed(t.string),
  keep_remotely: off,
  auth_config: authConfigBlock,
  timeouts: timeoutsBlock,
} as const;

const queues = new Map<string, LimitFunction>();
const pushes = new WeakMap<DockerClient, Set<string>>();

/** Whether a digest has other tags holds only while nothing else is pushed to its repository or deleted there. */
const inTurn = <Result>(name: string, work: () => Promise<Result>): Promise<Result> =>
  remember(queues, repositoryOf(name), () => pLimit(1))(work);

/** The names that this apply has pushed. */
const pushedBy = (docker: DockerClient): Set<string> => remember(pushes, docker, () => new Set<string>());

export const registryImage = defineResource({
  schema: registryImageSchema,
  release: {
    // Someone may have pulled a pushed image already.
    isFinal: true,
    // What an undo brings back may have to pull the old image.
    retires: () => "last",
    // The id is a digest, which other tags share, and which changes when the tag is pushed again.
    identifiedBy: "name",
  },
  // What could not be refreshed afterwards is not pushed.
  plan(docker: DockerClient, { planned: { name } }) {
    if (name !== UNKNOWN) requireAllowed(docker.endpoint, parseReference(name).registry);
    return undefined;
  },
  async create(docker, planned, context) {
    const {
      name,
      timeouts,
      auth_config: [own],
      build: [build],
    } = planned;
    const { registry, tag } = parseReference(name);
    const authconfig = engineLogin(loginFor(docker.endpoint, registry, own));
    if (build) await buildAndTag(docker, { name, build, timeout: timeouts?.create }, context);
    context.progress(`Pushing ${name}`);
    const push = (): Promise<string | undefined> =>
      docker.call(
        `push image ${name}`,
        (api) =>
          follow(api.getImage(name).push({ tag, authconfig } as object), ({ status, id }) => {
            if (status === "Pushed") context.progress(`Pushed layer ${id} of ${name}`);
          }),
        timeoutSeconds(timeouts?.create),
      );
    pushedBy(docker).add(fullName(name));
    const error = await inTurn(name, push);
    if (error) {
      failCall(
        `Unable to push image ${name}`,
        `Docker answered: ${error}\n\nCheck that the engine has an image of this name, and the login for ${registry}.`,
      );
    }
    return {};
  },
  async read(docker, prior, { signal }) {
    const digest = await new Repository(docker.endpoint, prior, signal).digest();
    return digest === undefined ? undefined : { id: prior.id ?? digest, sha256_digest: digest };
  },
  async delete(docker, prior, { signal, warn }) {
    const { name, keep_remotely, sha256_digest } = prior;
    // With create_before_destroy, the tag is by now its successor's.
    if (keep_remotely || pushedBy(docker).has(fullName(name))) return;
    const repository = new Repository(docker.endpoint, prior, signal);
    if (await inTurn(name, () => deleteTag(repository, sha256_digest!))) return;
    warn({
      summary: "The tag stays in the registry",
      detail: `The registry cannot delete ${name} without the other tags of the same image.`,
    });
  },
});
