import type { LegacyAttribute, Provider } from "@/lib/engine/provider";
import { attribute, itemsOf } from "@/lib/providers/plain";
import { defineProvider } from "@/lib/providers/resource";
import { t, type Type } from "@/lib/values/type";
import { nullOf, unknown } from "@/lib/values/value";
import { providerSchema, type DockerAccess } from "./access";
import { DockerClient } from "./client";
import { container } from "./container";
import { image } from "./image";
import { network, networkDataSource } from "./network";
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

export const dockerProvider = (access: DockerAccess): Provider =>
  defineProvider({
    version: "4.6.0",
    zeroIsUnset: true,
    schema: providerSchema,
    configure: (block, context) => new DockerClient(access(block, context)),
    resources: { docker_container: container, docker_image: image, docker_network: network, docker_volume: volume },
    dataSources: { docker_network: networkDataSource },
    legacyAttributes,
  });
