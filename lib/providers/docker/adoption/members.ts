// Which block each adopted object gets.
import type { ContainerInspectInfo } from "dockerode";
import { groupBy } from "@/lib/collections/maps";
import { configurationHashIn } from "@/lib/providers/docker/compose";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { inspectContainer } from "@/lib/providers/docker/container/start";
import type { AnonymousVolume } from "@/lib/providers/docker/container/storage";
import type { DockerObject } from "@/lib/providers/docker/inventory";
import { nothingToImport } from "@/lib/providers/docker/shared";
import { RESOURCES } from "./arguments";
import { ownAnonymousVolumes } from "./existing";

type Candidate = Readonly<{
  object: DockerObject;
  /** The label that it would like. */
  wanted: string;
  info?: ContainerInspectInfo;
  /** The anonymous volumes that Compose would hand on to its next container. */
  kept: readonly AnonymousVolume[];
}>;

/** A block, written from its first object. With several, it has a `count`. */
export type Member = Candidate & Readonly<{ label: string; address: string; objects: readonly DockerObject[] }>;

export const instanceOf = ({ address, objects }: Member, index: number): string =>
  objects.length > 1 ? `${address}[${index}]` : address;

/** What Compose made goes by its name in the Compose file, and a container brings its anonymous volumes along. */
async function candidatesOf(docker: DockerClient, objects: readonly DockerObject[]): Promise<Candidate[]> {
  const isMixed = new Set(objects.flatMap(({ compose }) => compose?.project ?? [])).size > 1;
  const found: Candidate[] = [];
  for (const object of objects) {
    const { type, id, name, compose } = object;
    const parts = compose && [isMixed && compose.project, compose.key, compose.replica > 1 && compose.replica];
    const wanted = parts?.filter(Boolean).join("_") ?? name;
    const info =
      type === "docker_container"
        ? ((await inspectContainer(docker, id)) ?? nothingToImport("container", name))
        : undefined;
    const kept = info && compose ? await ownAnonymousVolumes(docker, info) : [];
    found.push({ object, wanted, info, kept });
    for (const { name, target } of kept)
      found.push({ object: { type: "docker_volume", id: name, name, detail: "" }, wanted: wanted + target, kept: [] });
  }
  return Object.keys(RESOURCES).flatMap((type) => found.filter(({ object }) => object.type === type));
}

/** A service's containers share a block if they are numbered from 1, and differ in nothing else. */
function withReplicasTogether(candidates: readonly Candidate[]): Candidate[][] {
  const services = groupBy(candidates, ({ object, info }) =>
    info && object.compose ? `${object.compose.project} ${object.compose.key}` : object,
  );
  const traits = ({ info }: Candidate): string =>
    JSON.stringify([configurationHashIn(info?.Config.Labels), info?.State.Status, info?.HostConfig]);
  return [...services.values()].flatMap((unsorted) => {
    const group = unsorted.toSorted((one, other) => one.object.compose!.replica - other.object.compose!.replica);
    const stem = group[0].object.name.slice(0, -1);
    const areAlike = group.every(
      (one, at) => one.object.name === `${stem}${at + 1}` && one.kept.length === 0 && traits(one) === traits(group[0]),
    );
    return areAlike ? [group] : group.map((one) => [one]);
  });
}

export async function membersOf(
  docker: DockerClient,
  objects: readonly DockerObject[],
  freeName: (type: string, wanted: string) => string,
): Promise<Member[]> {
  return withReplicasTogether(await candidatesOf(docker, objects)).map((group) => {
    const { object, wanted } = group[0];
    const label = freeName(object.type, wanted);
    return { ...group[0], label, address: `${object.type}.${label}`, objects: group.map((one) => one.object) };
  });
}
