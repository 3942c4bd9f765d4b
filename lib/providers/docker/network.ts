import type { NetworkInspectInfo } from "dockerode";
import { computed, optional, optionalComputed, replacing, required } from "@/lib/providers/fields";
import { defineDataSource, defineResource } from "@/lib/providers/resource";
import { refuse } from "@/lib/providers/validation";
import { t } from "@/lib/values/type";
import type { DockerClient } from "./client";
import { adopt, intendName, labelsBlock, labelsFromDocker, labelsToDocker } from "./shared";

const inspect = (docker: DockerClient, idOrName: string): Promise<NetworkInspectInfo | undefined> =>
  docker.find(`read network ${idOrName}`, (api) => api.getNetwork(idOrName).inspect());

const addressPools = ({ IPAM }: NetworkInspectInfo) =>
  (IPAM?.Config ?? []).map((pool) => ({
    subnet: pool.Subnet ?? "",
    ip_range: pool.IPRange ?? "",
    gateway: pool.Gateway ?? "",
    aux_address: (pool.AuxiliaryAddresses ?? {}) as Record<string, string>,
  }));

export const network = defineResource({
  version: 1,
  schema: {
    id: optionalComputed(t.string),
    scope: computed(t.string),
    ...replacing({
      name: required(t.string),
      driver: { ...optionalComputed(t.string), resetsWhenRemoved: true },
      options: { ...optionalComputed(t.map(t.string)), resetsWhenRemoved: true },
      internal: { ...optionalComputed(t.bool), resetsWhenRemoved: true },
      attachable: optional(t.bool),
      ingress: optional(t.bool),
      ipv6: optional(t.bool),
      labels: labelsBlock,
      ipam_driver: { ...optional(t.string), default: "default" },
      ipam_options: optional(t.map(t.string)),
      ipam_config: {
        nesting: "set",
        computed: true,
        resetsWhenRemoved: true,
        fields: {
          subnet: optional(t.string),
          ip_range: optional(t.string),
          gateway: optional(t.string),
          aux_address: optional(t.map(t.string)),
        },
      },
    }),
  },
  async create(docker: DockerClient, planned, context) {
    const pools = planned.ipam_config.map(({ subnet, ip_range, gateway, aux_address }) => ({
      Subnet: subnet,
      IPRange: ip_range,
      Gateway: gateway,
      AuxiliaryAddresses: aux_address,
    }));
    await intendName(docker, planned.name, context);
    const { id } = await docker.call(`create network ${planned.name}`, (api) =>
      api.createNetwork({
        Name: planned.name,
        CheckDuplicate: true,
        Driver: planned.driver,
        Options: planned.options,
        Internal: planned.internal,
        Attachable: planned.attachable,
        Ingress: planned.ingress,
        EnableIPv6: planned.ipv6,
        Labels: labelsToDocker(planned.labels),
        IPAM: { Driver: planned.ipam_driver, Options: planned.ipam_options, Config: pools },
      }),
    );
    await context.identify(id);
    return { id };
  },
  async read(docker, prior) {
    const found = await inspect(docker, prior.id!);
    if (!found) return undefined;
    return {
      name: found.Name,
      driver: found.Driver,
      scope: found.Scope,
      internal: found.Internal,
      attachable: found.Attachable,
      ingress: found.Ingress,
      ipv6: found.EnableIPv6,
      labels: labelsFromDocker(found.Labels),
      ipam_driver: found.IPAM?.Driver,
      ipam_options: found.IPAM?.Options,
      // A network cannot be edited, so what Docker has added to these, such as a gateway, is no drift.
      options: prior.options ?? found.Options ?? {},
      ipam_config: prior.ipam_config.length > 0 ? prior.ipam_config : addressPools(found),
    };
  },
  delete: (docker, { id, name }) => docker.find(`remove network ${name}`, (api) => api.getNetwork(id!).remove()),
  async import(docker, id) {
    const found = await inspect(docker, id);
    return { id: found?.Id ?? refuse("Cannot import non-existent remote object", `Docker has no network ${id}.`) };
  },
  settle: (docker, note) =>
    adopt(note, async (name) => {
      const found = await inspect(docker, name);
      return found && { id: found.Id, created: found.Created };
    }),
});

const text = t.string;

export const networkDataSource = defineDataSource({
  schema: {
    id: computed(text),
    name: required(text),
    driver: computed(text),
    scope: computed(text),
    internal: computed(t.bool),
    options: computed(t.map(text)),
    ipam_config: computed(t.set(t.object({ aux_address: t.map(text), gateway: text, ip_range: text, subnet: text }))),
    containers: computed(
      t.list(
        t.object({
          container_id: text,
          endpoint_id: text,
          ipv4_address: text,
          ipv6_address: text,
          mac_address: text,
          name: text,
        }),
      ),
    ),
  },
  async read(docker: DockerClient, { name }) {
    const found = await inspect(docker, name);
    if (!found) {
      refuse("Could not find docker network", `Docker has no network ${name}. Create it, or correct the name.`, [
        "name",
      ]);
    }
    return {
      id: found.Id,
      driver: found.Driver,
      scope: found.Scope,
      internal: found.Internal,
      options: found.Options ?? {},
      ipam_config: addressPools(found),
      containers: Object.entries(found.Containers ?? {}).map(([id, member]) => ({
        container_id: id,
        endpoint_id: member.EndpointID,
        ipv4_address: member.IPv4Address,
        ipv6_address: member.IPv6Address,
        mac_address: member.MacAddress,
        name: member.Name,
      })),
    };
  },
});
