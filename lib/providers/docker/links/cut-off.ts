import type { ContainerInspectInfo } from "dockerode";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { inspectNetwork } from "@/lib/providers/docker/network/network";
import { attribute, itemsOf } from "@/lib/providers/sdk/plain";
import { mapChildren } from "@/lib/values/parts";
import type { Path, Value } from "@/lib/values/value";
import { referenceIn, textOf, usesOf } from "./names";

// An apply takes containers off a network that it replaces. If it ends before they are on the new one, what they need
// is still only a connection.

const NETWORKING: Path = ["network_mode", "networks_advanced", "network_data"];

const lostNetworks = new WeakMap<ContainerInspectInfo, readonly string[]>();

export const isCutOffFrom = (info: ContainerInspectInfo, network: string): boolean =>
  lostNetworks.get(info)?.includes(network) ?? false;

/** A container as it was just read, but with its recorded networks if it has left one that is gone or newer than itself. */
export async function despiteCutOff(docker: DockerClient, prior: Value, now: Value): Promise<Value> {
  const info = docker.refreshed.get(textOf(prior, "id") ?? "");
  const left = itemsOf(attribute(prior, "network_data"))
    .flatMap((network) => textOf(network, "network_name") ?? [])
    .filter((name) => info && !Object.hasOwn(info.NetworkSettings.Networks ?? {}, name));
  if (!info || left.length === 0) return now;
  const named = usesOf("docker_container", prior).flatMap((use) => (use.noun === "network" ? referenceIn(use) : []));
  const lost: string[] = [];
  for (const name of left.filter((one) => named.includes(one))) {
    const network = await inspectNetwork(docker, name);
    if (!network || Date.parse(network.Created) > Date.parse(info.Created)) lost.push(name);
  }
  if (lost.length === 0) return now;
  lostNetworks.set(info, lost);
  return mapChildren(now, (child, name) => (NETWORKING.includes(name) ? attribute(prior, String(name))! : child));
}
