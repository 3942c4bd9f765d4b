import type { LegacyAttribute, Provider } from "@/lib/engine/provider";
import { attribute, itemsOf } from "@/lib/providers/sdk/plain";
import { defineProvider } from "@/lib/providers/sdk/provider";
import { t, type Type } from "@/lib/values/type";
import { nullOf, unknown } from "@/lib/values/value";
import { findLeftOut } from "./adoption/left-out";
import { checkChange } from "./checks/check";
import { claims } from "./claims";
import { type DockerAccess, providerSchema } from "./connection/access";
import { DockerClient } from "./connection/client";
import { container } from "./container/container";
import { containersDataSource } from "./container/data-source";
import { logsDataSource } from "./container/logs";
import { Host } from "./host";
import { image, imageDataSource, tag } from "./image/image";
import { ImageLookup } from "./image/lookup";
import { withLinks } from "./links/links";
import { network, networkDataSource } from "./network/network";
import { confine } from "./ownership/confine";
import { prepare } from "./prepare";
import { manifestsDataSource, registryImageDataSource, tagsDataSource } from "./registry/data-sources";
import { registryImage } from "./registry/image";
import { config, secret } from "./swarm/configs-and-secrets";
import { service } from "./swarm/service";
import { buildxBuilder, compose, plugin, pluginDataSource } from "./unavailable";
import { volume } from "./volume/volume";

const ofFirstNetwork = (name: string, type: Type): LegacyAttribute => ({
  replacement: `network_data[0].${name}`,
  read(resource) {
    const networks = attribute(resource, "network_data");
    if (!networks || networks.kind === "unknown") return unknown(type);
    return attribute(itemsOf(networks)[0], name) ?? nullOf(type);
  },
});

const legacyAttributes: Provider["legacyAttributes"] = {
  docker_image: {
    latest: { replacement: "image_id", read: (resource) => attribute(resource, "image_id") ?? unknown(t.string) },
  },
  docker_container: {
    ip_address: ofFirstNetwork("ip_address", t.string),
    ip_prefix_length: ofFirstNetwork("ip_prefix_length", t.number),
    gateway: ofFirstNetwork("gateway", t.string),
  },
};

export type DockerProvider = Provider &
  Readonly<{
    /** Once it is configured. */ host(): Host;
    images(): ImageLookup;
    /** The settings of an object that no configuration can hold. */
    leftOut(type: string, id: string): Promise<string[]>;
  }>;

export function dockerProvider(access: DockerAccess): DockerProvider {
  let client: DockerClient;
  const provider = defineProvider({
    version: "4.6.0",
    zeroIsUnset: true,
    schema: providerSchema,
    configure: (block, context) => (client = new DockerClient(access(block, context))),
    prepare,
    resources: {
      docker_buildx_builder: buildxBuilder,
      docker_compose: compose,
      docker_config: config,
      docker_container: container,
      docker_image: image,
      docker_network: network,
      docker_plugin: plugin,
      docker_registry_image: registryImage,
      docker_secret: secret,
      docker_service: service,
      docker_tag: tag,
      docker_volume: volume,
    },
    dataSources: {
      docker_containers: containersDataSource,
      docker_image: imageDataSource,
      docker_logs: logsDataSource,
      docker_network: networkDataSource,
      docker_plugin: pluginDataSource,
      docker_registry_image: registryImageDataSource,
      docker_registry_image_manifests: manifestsDataSource,
      docker_registry_image_tags: tagsDataSource,
    },
    legacyAttributes,
  });
  return {
    ...confine(
      withLinks(provider, () => client),
      () => client,
    ),
    check: (...call) => checkChange(client, ...call),
    claims,
    host: () => new Host(client),
    leftOut: (type, id) => findLeftOut(client, type, id),
    images: () => new ImageLookup(client),
  };
}
