import { type Membership, membershipOf } from "./compose";
import type { DockerClient } from "./connection/client";
import { withoutStrangers } from "./ownership/whose";
import { isReserved } from "./volume/reserved";

export type DockerObject = Readonly<{
  type: "docker_container" | "docker_network" | "docker_volume";
  id: string;
  name: string;
  detail: string;
  /** Set if Compose made it. */
  compose?: Membership;
}>;

/** An instance that files declare with this name, and that state lacks. */
export type Vacancy = Readonly<{ address: string; type: string; name: string }>;

/** `filled` are the addresses of the vacancies that `text` imports to. */
export type Adoption = Readonly<{ text: string; filled: readonly string[] }>;

const ENGINE_NETWORKS = ["bridge", "host", "none", "ingress", "docker_gwbridge"];

/** What a configuration could manage: not the engine's own networks, a service's tasks, volumes with no name, or what is taken. */
export async function listObjects(docker: DockerClient): Promise<DockerObject[]> {
  const [containers, networks, { Volumes: volumes }] = await docker.call("list what the engine holds", (api) =>
    Promise.all([api.listContainers({ all: true }), api.listNetworks(), api.listVolumes()]),
  );
  const objects: DockerObject[] = [];
  for (const { Id: id, Names, Image, Status, Labels } of containers) {
    // A link gives a container further names, each below another's.
    const name = Names.find((name) => name.lastIndexOf("/") === 0)?.slice(1);
    if (name && !Labels?.["com.docker.swarm.task.id"])
      objects.push({
        type: "docker_container",
        id,
        name,
        detail: `${Image} · ${Status}`,
        compose: membershipOf("docker_container", Labels),
      });
  }
  for (const { Id: id, Name: name, Driver: detail, Labels } of networks)
    if (!ENGINE_NETWORKS.includes(name))
      objects.push({ type: "docker_network", id, name, detail, compose: membershipOf("docker_network", Labels) });
  for (const { Name: name, Driver: detail, Labels } of volumes ?? [])
    if (!/^[0-9a-f]{64}$/.test(name))
      objects.push({ type: "docker_volume", id: name, name, detail, compose: membershipOf("docker_volume", Labels) });
  const offered = objects.filter(({ name }) => !isReserved(name));
  return (await withoutStrangers(docker, offered, (object) => object)).sort((a, b) =>
    a.name.localeCompare(b.name, "en"),
  );
}
