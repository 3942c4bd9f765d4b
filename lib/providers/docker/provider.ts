import type { LegacyAttribute, Provider } from "@/lib/engine/provider";
import { attribute, itemsOf } from "@/lib/providers/plain";
import { defineProvider } from "@/lib/providers/resource";
import { t, type Type } from "@/lib/values/type";
import { nullOf, unknown } from "@/lib/values/value";
import { providerSchema, type DockerAccess } from "./access";
import { DockerClient } from "./client";
import { container } from "./container";
import { containersDataSource } from "./containers";
import { Host } from "./host";
import { image, imageDataSource, tag } from "./image";
import { logsDataSource } from "./logs";
import { network, networkDataSource } from "./network";
import { confine } from "./ownership/confine";
import { prepare } from "./prepare";
import { manifestsDataSource, registryImageDataSource, tagsDataSource } from "./registry-data";
import { registryImage } from "./registry-image";
import { service } from "./service";
import { config, secret } from "./swarm-files";
import { buildxBuilder, compose, plugin, pluginDataSource } from "./unavailable";
import { volume } from "./volume";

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

export type DockerProvider = Provider & Readonly<{ /** Once it is configured. */ host(): Host }>;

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
  return { ...confine(provider, () => client), host: () => new Host(client) };
}
