import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { buildBlock } from "@/lib/providers/docker/image/build-schema";
import { follow } from "@/lib/providers/docker/image/messages";
import { parseReference } from "@/lib/providers/docker/image/reference";
import { off, single, text, textMap, timeoutsBlock, timeoutSeconds } from "@/lib/providers/docker/shared";
import { computed, optionalComputed, replacing, required } from "@/lib/providers/sdk/fields";
import { UNKNOWN } from "@/lib/providers/sdk/plain";
import { defineResource } from "@/lib/providers/sdk/resource";
import { failCall } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";
import { Repository, requireAllowed } from "./client";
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

export const registryImage = defineResource({
  schema: registryImageSchema,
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
    if (build)
      await (
        await import("@/lib/providers/docker/image/build")
      ).buildImage(docker, name, build, { timeout: timeouts?.create }, context);
    context.progress(`Pushing ${name}`);
    const error = await docker.call(
      `push image ${name}`,
      (api) =>
        follow(api.getImage(name).push({ tag, authconfig } as object), ({ status, id }) => {
          if (status === "Pushed") context.progress(`Pushed layer ${id} of ${name}`);
        }),
      timeoutSeconds(timeouts?.create),
    );
    if (error) {
      failCall(
        `Unable to push image ${name}`,
        `Docker answered: ${error}\n\nCheck that the engine has an image of this name, and the login for ${registry}.`,
      );
    }
    return {};
  },
  async read(docker, prior) {
    const digest = await new Repository(docker.endpoint, prior).digest();
    return digest === undefined ? undefined : { id: prior.id ?? digest, sha256_digest: digest };
  },
  delete: (docker, prior) => prior.keep_remotely || new Repository(docker.endpoint, prior).delete(prior.sha256_digest!),
});
