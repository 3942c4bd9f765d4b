import type { ContainerInspectInfo, NetworkInspectInfo } from "dockerode";
import type { Container } from "./container/schema";

// Podman speaks Docker's API, but words some answers in its own way and leaves things out of others. These functions
// give what Docker would have answered.

/** Podman answers to `bridge` as well, except in what it says of a container. */
const DEFAULT_NETWORK = "podman";

type Networks = ContainerInspectInfo["NetworkSettings"]["Networks"];
type Bindings = Record<string, { HostIp?: string; HostPort?: string }[] | null>;
export type Asked = Pick<Container, "network_mode" | "networks_advanced" | "ports" | "cpus">;

/** Podman reports a fixed address like any other, and none while the container is stopped. */
function withFixedAddresses(
  settings: Networks[string],
  block: Asked["networks_advanced"][number] | undefined,
): Networks[string] {
  const { ipv4_address, ipv6_address } = block ?? {};
  const IPAMConfig = { IPv4Address: ipv4_address && (settings.IPAddress || ipv4_address), IPv6Address: ipv6_address };
  return { ...settings, IPAMConfig };
}

/** Podman picks a free port when it makes the container, and reports it as if it had been asked for. */
const withPickedPortsOpen = (bindings: Bindings, { ports }: Asked): Bindings =>
  Object.fromEntries(
    Object.entries(bindings).map(([key, list]) => [
      key,
      (list ?? []).map((binding) =>
        ports.some(({ external }) => external === Number(binding.HostPort)) ? binding : { ...binding, HostPort: "" },
      ),
    ]),
  );

/** `asked` supplies what Podman does not keep of a container's arguments. */
export function containerAsDockers(info: ContainerInspectInfo, asked: Asked): ContainerInspectInfo {
  const { HostConfig, NetworkSettings } = info;
  const names = [asked.network_mode, ...asked.networks_advanced.map(({ name }) => name)];
  // A container that shares another's network is on none itself.
  const networks = HostConfig.NetworkMode?.startsWith("container:") ? {} : (NetworkSettings.Networks ?? {});
  const joined = Object.entries(networks).map(([own, settings]) => {
    const name = own === DEFAULT_NETWORK && !names.includes(own) ? "bridge" : own;
    const block = asked.networks_advanced.find((one) => one.name === name || one.name === settings.NetworkID);
    return [name, withFixedAddresses(settings, block)] as const;
  });
  // The mode is `bridge` whichever bridge network was named.
  const isOnNamed = joined.some(([name, { NetworkID }]) => [name, NetworkID].includes(asked.network_mode));
  return {
    ...info,
    HostConfig: {
      ...HostConfig,
      // A limit on processor time is reported in both of its forms.
      ...(asked.cpus ? { CpuPeriod: 0, CpuQuota: 0 } : { NanoCpus: 0 }),
      NetworkMode: isOnNamed ? asked.network_mode : HostConfig.NetworkMode,
      PortBindings: withPickedPortsOpen(HostConfig.PortBindings ?? {}, asked),
    },
    NetworkSettings: { ...NetworkSettings, Networks: Object.fromEntries(joined) },
  };
}

/** Podman lists its IPAM driver among the options. It has no swarm, so any container may join any network. */
export function networkAsDockers(
  info: NetworkInspectInfo,
  asked: Readonly<{ attachable?: boolean }>,
): NetworkInspectInfo {
  const options = Object.entries(info.IPAM?.Options ?? {}).filter(([name]) => name !== "driver");
  return {
    ...info,
    Attachable: asked.attachable ?? false,
    IPAM: info.IPAM && { ...info.IPAM, Options: Object.fromEntries(options) },
  };
}
