import type { ApplyContext } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { stranger, whose } from "@/lib/providers/docker/ownership/whose";
import { timeoutSeconds } from "@/lib/providers/docker/shared";
import type { Container } from "./schema";
import { inspectContainer } from "./start";
import { stopContainer } from "./stop";

async function anonymousVolumes(docker: DockerClient, id: string): Promise<string[]> {
  const mounts = (await inspectContainer(docker, id))?.Mounts ?? [];
  return mounts.flatMap(({ Name = "" }) => (/^[0-9a-f]{64}$/.test(Name) ? Name : []));
}

/** Docker removes all of a container's anonymous volumes or none, and another workspace may manage one. */
async function hasStrangersVolume(docker: DockerClient, id: string): Promise<boolean> {
  const names = docker.endpoint.register ? await anonymousVolumes(docker, id) : [];
  const holders = await Promise.all(names.map((name) => whose(docker, { type: "docker_volume", id: name })));
  return holders.some(stranger);
}

/** Docker keeps a volume that was mounted by name. A container that never ran has written nothing. */
async function beforeErasingVolumes(docker: DockerClient, id: string, context: ApplyContext): Promise<void> {
  const { snapshots } = docker.endpoint;
  const info = snapshots && (await inspectContainer(docker, id));
  if (!info || info.State.Status === "created") return;
  const named = JSON.stringify([info.HostConfig.Binds, info.HostConfig.Mounts]);
  for (const volume of (await anonymousVolumes(docker, id)).filter((name) => !named.includes(name)))
    await snapshots.beforeErase(volume, context);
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
