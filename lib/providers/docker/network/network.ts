import { setTimeout as sleep } from "node:timers/promises";
import type { NetworkInspectInfo } from "dockerode";
import ipaddr from "ipaddr.js";
import { sameButForCompose } from "@/lib/providers/docker/compose";
import type { DockerClient, Failure } from "@/lib/providers/docker/connection/client";
import { whoseAt } from "@/lib/providers/docker/ownership/locate";
import { stranger } from "@/lib/providers/docker/ownership/whose";
import { networkAsDockers } from "@/lib/providers/docker/podman";
import { byName, labelsBlock, labelsFromDocker, labelsToDocker, nothingToImport } from "@/lib/providers/docker/shared";
import { computed, optional, optionalComputed, replacing, required } from "@/lib/providers/sdk/fields";
import { UNKNOWN } from "@/lib/providers/sdk/plain";
import { defineDataSource, defineResource } from "@/lib/providers/sdk/resource";
import { failCall } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";

export const inspectNetwork = (docker: DockerClient, idOrName: string): Promise<NetworkInspectInfo | undefined> =>
  docker.find(`read network ${idOrName}`, (api) => api.getNetwork(idOrName).inspect());

const addressPools = ({ IPAM }: NetworkInspectInfo) =>
  (IPAM?.Config ?? []).map((pool) => ({
    subnet: pool.Subnet ?? "",
    ip_range: pool.IPRange ?? "",
    gateway: pool.Gateway ?? "",
    aux_address: (pool.AuxiliaryAddresses ?? {}) as Record<string, string>,
  }));

/** Docker reads a name that no network has as the start of an id, and refuses one such as `a` that several ids have. */
function unlessStartOfIds(cause: Failure): undefined {
  if (!/based on ID prefix/.test(cause.json?.message ?? "")) throw cause;
}

const creation = byName("docker_network", async (docker, name) => {
  const found = await docker.find(`read network ${name}`, (api) =>
    api.getNetwork(name).inspect().catch(unlessStartOfIds),
  );
  return found?.Name === name ? { id: found.Id, created: found.Created } : undefined;
});

type Pool = Partial<ReturnType<typeof addressPools>[number]>;

/** Unasked, Docker takes a pool's first address for its gateway. */
function firstAddress(range: string): string {
  if (!ipaddr.isValidCIDR(range)) return "";
  const bytes = ipaddr.parseCIDR(range)[0].toByteArray();
  return ipaddr.fromByteArray(bytes.with(-1, bytes.at(-1)! + 1)).toString();
}

const poolsKey = (pools: Pool[]): string =>
  pools
    .map(({ subnet = "", ip_range = "", gateway, aux_address = {} }) =>
      [subnet, ip_range, gateway || firstAddress(ip_range || subnet), ...Object.entries(aux_address).sort()].join(),
    )
    .sort()
    .join(" ");

/** Newer engines record these among a network's options, unasked. */
export const ownOptions = (options: Record<string, string>): string =>
  JSON.stringify(
    Object.entries(options)
      .filter(([name]) => !/^com\.docker\.network\.(enable_ipv[46]|driver\.overlay\.vxlanid_list)$/.test(name))
      .sort(),
  );

/** A removed service's tasks take a while to let go of their network. */
async function removeNetwork(docker: DockerClient, id: string, name: string): Promise<void> {
  await docker.find(`remove network ${name}`, async (api) => {
    for (const deadline = Date.now() + 45_000; ; await sleep(250)) {
      try {
        return await api.getNetwork(id).remove();
      } catch (cause) {
        if (!/in use by task/.test((cause as Error).message) || Date.now() > deadline) throw cause;
      }
    }
  });
}

const isPlain = ({ name, ipam_config, options, ingress }: Readonly<Record<string, unknown>>): boolean =>
  name !== UNKNOWN &&
  !ingress &&
  [ipam_config, options].every((given) => typeof given !== "object" || Object.keys(given!).length === 0);

export const network = defineResource({
  version: 1,
  schema: {
    id: optionalComputed(t.string),
    scope: computed(t.string),
    ...replacing({
      name: required(t.string),
      driver: { ...optionalComputed(t.string), resetsWhenRemoved: true },
      options: {
        ...optionalComputed(t.map(t.string)),
        resetsWhenRemoved: true,
        equivalent: (prior: Record<string, string>, next: Record<string, string>) =>
          ownOptions(prior) === ownOptions(next) &&
          Object.entries(next).every(([name, value]) => prior[name] === value),
      },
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
        equivalent: (prior: Pool[], next: Pool[]) => poolsKey(prior) === poolsKey(next),
        fields: {
          subnet: optional(t.string),
          ip_range: optional(t.string),
          gateway: optional(t.string),
          aux_address: optional(t.map(t.string)),
        },
      },
    }),
  },
  plan: (_docker: DockerClient, { prior, planned: { labels } }) =>
    prior && labels !== UNKNOWN && sameButForCompose(labelsToDocker(prior.labels), labelsToDocker(labels))
      ? { planned: { labels: prior.labels } }
      : undefined,
  async create(docker: DockerClient, planned, context) {
    const pools = planned.ipam_config.map(({ subnet, ip_range, gateway, aux_address }) => ({
      Subnet: subnet,
      IPRange: ip_range,
      Gateway: gateway,
      AuxiliaryAddresses: aux_address,
    }));
    await creation.intend(docker, planned.name, context);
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
    const info = await inspectNetwork(docker, prior.id!);
    if (!info) return undefined;
    const found = (await docker.engine()).isPodman ? networkAsDockers(info, prior) : info;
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
  delete: (docker, { id, name }) => removeNetwork(docker, id!, name),
  async import(docker, id) {
    const found = await inspectNetwork(docker, id);
    return { id: found?.Id ?? nothingToImport("network", id) };
  },
  settle: creation.settle,
  release: {
    // Only a plain network of another name surely needs nothing that the old one has, such as its addresses or its bridge.
    retires: ({ name }, created) => (created.every((made) => made.name !== name && isPlain(made)) ? "last" : "first"),
  },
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
    const found = await inspectNetwork(docker, name);
    if (!found) {
      failCall("Could not find docker network", `Docker has no network ${name}. Create it, or correct the name.`, [
        "name",
      ]);
    }
    const all = Object.entries(found.Containers ?? {});
    const holders = await Promise.all(all.map(([id]) => whoseAt(docker, "docker_container", id)));
    const members = all.filter((_, index) => !stranger(holders[index]));
    return {
      id: found.Id,
      driver: found.Driver,
      scope: found.Scope,
      internal: found.Internal,
      options: found.Options ?? {},
      ipam_config: addressPools(found),
      containers: members.map(([id, member]) => ({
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
