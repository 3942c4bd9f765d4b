// The settings of an object that no configuration can hold. Each is named, and never quoted, as a value may be secret.
import type { ContainerInspectInfo, ImageInspectInfo, NetworkInspectInfo } from "dockerode";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { describe, observe } from "@/lib/providers/docker/container/read";
import { configWire, endpointWire, hostWire, limitsWire } from "@/lib/providers/docker/container/request";
import type { Container } from "@/lib/providers/docker/container/schema";
import { inspectContainer } from "@/lib/providers/docker/container/start";
import { inspectImage } from "@/lib/providers/docker/image/pull";
import { inspectNetwork } from "@/lib/providers/docker/network/network";
import { inspectVolume } from "@/lib/providers/docker/volume/contents";
import type { Wire } from "@/lib/providers/docker/wire";
import { isZero } from "@/lib/providers/sdk/write-block";
import { flagOf, NO_LOSS } from "./settings";

type Data = Readonly<Record<string, unknown>>;

const isData = (value: unknown): value is Data => typeof value === "object" && value !== null;

/** The paths at which `actual` has a setting that `held` lacks or rounds. So a setting of a later engine is found too. */
function lostPaths(actual: unknown, held: unknown, path: string): string[] {
  if (isZero(actual) || NO_LOSS.has(path)) return [];
  if (!isData(actual)) return held === undefined || (typeof held === "number" && held !== actual) ? [path] : [];
  if (!isData(held)) return Object.values(actual).every(isZero) ? [] : [path];
  return Object.entries(actual).flatMap(([name, value]) =>
    lostPaths(value, held[name], Array.isArray(actual) ? path : `${path}.${name}`),
  );
}

/** What is left of Docker's JSON once it has been read into attributes, and written again. */
const through = (wire: Wire, json: unknown): object => wire.write(wire.read(json as never) as never) as object;

const where = (conditions: Data): string[] => Object.keys(conditions).filter((path) => conditions[path]);

function lostOfEndpoints(info: ContainerInspectInfo, image?: ImageInspectInfo): string[] {
  const blocks = observe({ ...describe(info, image), ports: [] } as Container, info).networks_advanced ?? [];
  return Object.entries(info.NetworkSettings.Networks ?? {}).flatMap(([network, settings]) => {
    const { Links, DriverOpts, GwPriority, IPAMConfig } = settings as unknown as Data;
    const held = blocks.some(({ name }) => name === network) ? through(endpointWire as Wire, settings) : {};
    return lostPaths({ Links, DriverOpts, GwPriority, IPAMConfig }, held, "Endpoint");
  });
}

export function leftOutOfContainer(info: ContainerInspectInfo, image?: ImageInspectInfo): string[] {
  const { Config, HostConfig } = info;
  const host = HostConfig as Data;
  const bindings: Record<string, { HostPort?: string }[] | null> = HostConfig.PortBindings ?? {};
  const isExposed = (port: string): boolean => !bindings[port]?.length && !image?.Config?.ExposedPorts?.[port];
  const isRange = ({ HostPort }: { HostPort?: string }): boolean => !!HostPort?.includes("-");
  const variables = new Set(Config.Env?.map((entry) => entry.split("=")[0]));
  const paths = [
    ...lostPaths(Config, through(configWire, Config), "Config"),
    ...lostPaths(host, { ...through(hostWire, host), ...through(limitsWire, host) }, "HostConfig"),
    ...lostOfEndpoints(info, image),
    // These differ from the default by being zero or empty, or by what the image has.
    ...where({
      "Config.ExposedPorts": Object.keys(Config.ExposedPorts ?? {}).some(isExposed),
      "Config.Entrypoint": isZero(Config.Entrypoint) && !isZero(image?.Config?.Entrypoint),
      "Config.Env": image?.Config?.Env?.some((entry) => !variables.has(entry.split("=")[0])),
      "Config.StopTimeout": (Config as Data).StopTimeout === 0,
      "HostConfig.PidsLimit": Number(host.PidsLimit) > 0,
      "HostConfig.MemorySwappiness": Number(host.MemorySwappiness ?? -1) >= 0,
      "HostConfig.Isolation": host.Isolation && host.Isolation !== "default",
      "HostConfig.MaskedPaths": HostConfig.MaskedPaths?.length === 0 && !HostConfig.Privileged,
      "HostConfig.PortBindings": Object.values(bindings).some((list) => list?.some(isRange)),
      "HostConfig.Binds": HostConfig.Binds?.some((bind) => {
        const modes = bind.split(":").slice(2).join();
        return /\bz\b/i.test(modes) && /private|shared|slave|nocopy/.test(modes);
      }),
    }),
  ];
  return [...new Set(paths.map(flagOf))].sort();
}

export function leftOutOfNetwork(info: NetworkInspectInfo): string[] {
  const paths = where({
    "Network.EnableIPv4": (info as unknown as Data).EnableIPv4 === false,
    "Network.Scope": info.Scope === "swarm" && ["bridge", "macvlan", "ipvlan"].includes(info.Driver),
  });
  return [...lostPaths(info, {}, "Network"), ...paths].map(flagOf).sort();
}

/** As the flags that set them, where Docker's CLI has one. */
export async function findLeftOut(docker: DockerClient, type: string, id: string): Promise<string[]> {
  if (type === "docker_volume") return lostPaths(await inspectVolume(docker, id), {}, "Volume").map(flagOf);
  if (type === "docker_network") {
    const network = await inspectNetwork(docker, id);
    return network ? leftOutOfNetwork(network) : [];
  }
  const container = type === "docker_container" && (await inspectContainer(docker, id));
  return container ? leftOutOfContainer(container, await inspectImage(docker, container.Image)) : [];
}
