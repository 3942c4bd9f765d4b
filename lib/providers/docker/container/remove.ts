import type { ContainerInspectInfo } from "dockerode";
import type { ApplyContext } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { stranger, whose } from "@/lib/providers/docker/ownership/whose";
import { timeoutSeconds } from "@/lib/providers/docker/shared";
import { inspectVolume } from "@/lib/providers/docker/volume/contents";
import { isInUse, removeHelpersOn } from "@/lib/providers/docker/volume/helpers";
import type { Container } from "./schema";
import { inspectContainer } from "./start";
import { stopContainer } from "./stop";
import { anonymousVolumesOf } from "./storage";

const randomlyNamed = (info: ContainerInspectInfo | undefined): string[] =>
  anonymousVolumesOf(info).map(({ name }) => name);

const anonymousVolumes = async (docker: DockerClient, id: string): Promise<string[]> =>
  randomlyNamed(await inspectContainer(docker, id));

/** Docker keeps a volume that was mounted by name. */
function notMountedByName(info: ContainerInspectInfo): string[] {
  const named = JSON.stringify([info.HostConfig.Binds, info.HostConfig.Mounts]);
  return randomlyNamed(info).filter((name) => !named.includes(name));
}

/** The volumes that are sure to go with a container. One that it has borrowed may be mounted by name in its lender. */
export async function ownVolumes(docker: DockerClient, id: string): Promise<string[]> {
  const info = await inspectContainer(docker, id);
  const names = info ? notMountedByName(info) : [];
  if (!info?.HostConfig.VolumesFrom?.length) return names;
  const found = await Promise.all(names.map((name) => inspectVolume(docker, name)));
  return names.filter((_, at) => found[at]?.Labels?.["com.docker.volume.anonymous"] !== undefined);
}

/** Erases what a container's removal would have, after it was removed without its volumes. */
export async function removeLeftVolumes(
  docker: DockerClient,
  names: readonly string[],
  context: ApplyContext,
): Promise<void> {
  for (const name of names) {
    if ((await isInUse(docker, name)) || (await isStrangersVolume(docker, name))) continue;
    await docker.endpoint.snapshots?.beforeErase(name, context);
    await removeHelpersOn(docker, name);
    await docker.find(`remove volume ${name}`, (api) => api.getVolume(name).remove());
  }
}

const isStrangersVolume = async (docker: DockerClient, id: string): Promise<boolean> =>
  !!docker.endpoint.register && !!stranger(await whose(docker, { type: "docker_volume", id }));

/** Docker removes all of a container's anonymous volumes or none, and another workspace may manage one. */
async function hasStrangersVolume(docker: DockerClient, id: string): Promise<boolean> {
  const names = docker.endpoint.register ? await anonymousVolumes(docker, id) : [];
  return (await Promise.all(names.map((name) => isStrangersVolume(docker, name)))).includes(true);
}

/** A container that never ran has written nothing. */
async function beforeErasingVolumes(docker: DockerClient, id: string, context: ApplyContext): Promise<void> {
  const { snapshots } = docker.endpoint;
  const info = snapshots && (await inspectContainer(docker, id));
  if (!info || info.State.Status === "created") return;
  for (const volume of notMountedByName(info)) await snapshots.beforeErase(volume, context);
}

/** Stops a container, if it runs, and removes it. */
export async function removeContainer(docker: DockerClient, old: Container, context: ApplyContext): Promise<void> {
  const { id, name, rm, remove_volumes, timeouts } = old;
  const keepsVolumes = !remove_volumes || (await hasStrangersVolume(docker, id!));
  // With `rm`, a container that stops takes its anonymous volumes along. Only a forced removal leaves them.
  const wouldLoseVolumes = rm && keepsVolumes && (await anonymousVolumes(docker, id!)).length > 0;
  // So their snapshots cannot wait for the stop.
  if (rm && !keepsVolumes) await beforeErasingVolumes(docker, id!, context);
  if (!wouldLoseVolumes) await stopContainer(docker, old, context);
  if (!rm && !keepsVolumes) await beforeErasingVolumes(docker, id!, context);
  await docker.find(
    `remove container ${name}`,
    async (api) => {
      const container = api.getContainer(id!);
      await container.remove({ force: true, v: !keepsVolumes }).catch((cause: Error) => {
        // A container with `rm` may be removing itself just now.
        if (!/already in progress/.test(cause.message)) throw cause;
        return container.wait({ condition: "removed" });
      });
    },
    timeoutSeconds(timeouts?.delete),
  );
}
