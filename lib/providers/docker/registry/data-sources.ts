import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { dockerHub } from "@/lib/providers/docker/image/reference";
import { off } from "@/lib/providers/docker/shared";
import { computed, derivedFrom } from "@/lib/providers/sdk/fields";
import { defineDataSource } from "@/lib/providers/sdk/resource";
import { failCall } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";
import { Repository } from "./client";
import { authConfigBlock, registryFields } from "./image";

const missing = (name: string): never =>
  failCall("Could not find the image", `The registry has no ${name}. Check the name and the tag.`, ["name"]);

export const registryImageDataSource = defineDataSource({
  schema: { ...registryFields, sha256_digest: computed(t.string) },
  async read(docker: DockerClient, config, { signal }) {
    const digest = (await new Repository(docker.endpoint, config, signal).digest()) ?? missing(config.name);
    return { id: digest, sha256_digest: digest };
  },
});

const namedFields = { ...registryFields, ...derivedFrom(["name"], { id: registryFields.id }) };

const release = /^v?\d+(\.\d+){0,2}(\+[\w.-]+)?$/;

export const tagsDataSource = defineDataSource({
  schema: { ...namedFields, strict_semver: off, tags: computed(t.list(t.string)) },
  async read(docker: DockerClient, config, { signal }) {
    const source = new Repository(docker.endpoint, config, signal);
    const tags = (await source.tags()) ?? missing(config.name);
    const { registry, repository } = source.reference;
    return {
      id: `${registry === dockerHub ? "registry-1.docker.io" : registry}/${repository}`,
      tags: tags.filter((tag) => !config.strict_semver || release.test(tag)).sort(),
    };
  },
});

type Manifest = Readonly<{ mediaType: string; digest: string; platform?: { architecture: string; os: string } }>;

export const manifestsDataSource = defineDataSource({
  schema: {
    ...namedFields,
    auth_config: authConfigBlock,
    manifests: computed(
      t.set(t.object({ architecture: t.string, media_type: t.string, os: t.string, sha256_digest: t.string })),
    ),
  },
  async read(docker: DockerClient, config, { signal }) {
    const source = new Repository(docker.endpoint, config, signal);
    const found = (await source.manifest()) ?? missing(config.name);
    const manifests = (found.json.manifests ?? [found]) as Manifest[];
    return {
      id: `${source.reference.repository}:${source.reference.tag ?? source.reference.digest}`,
      manifests: manifests.map(({ mediaType, digest, platform }) => ({
        architecture: platform?.architecture ?? "",
        os: platform?.os ?? "",
        media_type: mediaType,
        sha256_digest: digest,
      })),
    };
  },
});
