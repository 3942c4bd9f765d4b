import type { ContainerInspectInfo } from "dockerode";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { inspectContainer } from "@/lib/providers/docker/container/start";
import { type AnonymousVolume, anonymousVolumesOf } from "@/lib/providers/docker/container/storage";
import { type DockerObject, listObjects } from "@/lib/providers/docker/inventory";

/** Only a container that Compose made has the last two. */
export type ExistingObject = DockerObject &
  Readonly<{ /** It is a job that has ended well. */ isDone?: boolean; anonymous?: readonly AnonymousVolume[] }>;

/** Those that it does not have from another container. Compose hands them on when it replaces the container. */
export async function ownAnonymousVolumes(
  docker: DockerClient,
  info: ContainerInspectInfo,
): Promise<AnonymousVolume[]> {
  const lenders = await Promise.all(
    (info.HostConfig.VolumesFrom ?? []).map((entry: string) => inspectContainer(docker, entry.split(":")[0])),
  );
  const borrowed = new Set(lenders.flatMap(anonymousVolumesOf).map(({ name }) => name));
  return anonymousVolumesOf(info).filter(({ name }) => !borrowed.has(name));
}

/** What a converted Compose project may take over. */
export async function listExisting(docker: DockerClient): Promise<ExistingObject[]> {
  const objects: ExistingObject[] = [];
  for (const object of await listObjects(docker)) {
    const info = object.type === "docker_container" && object.compose && (await inspectContainer(docker, object.id));
    if (!info) {
      objects.push(object);
      continue;
    }
    const { State, HostConfig } = info;
    const isDone =
      State.Status === "exited" && State.ExitCode === 0 && !/always|unless/.test(HostConfig.RestartPolicy?.Name ?? "");
    objects.push({ ...object, isDone, anonymous: await ownAnonymousVolumes(docker, info) });
  }
  return objects;
}
