import type { ContainerInspectInfo } from "dockerode";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { missesStopSignal } from "@/lib/providers/docker/container/signals";
import { inspectContainer } from "@/lib/providers/docker/container/start";
import { sharedContainers } from "@/lib/providers/docker/links/names";
import { failCall } from "@/lib/providers/sdk/validation";

/** A managed container. `mayStart` is false for a job, and for one with `start = false`. */
export type Restartable = Readonly<{ id: string; graceSeconds?: number; mayStart: boolean }>;

const START_SECONDS = 60;

async function restartOne(docker: DockerClient, info: ContainerInspectInfo, graceSeconds?: number): Promise<void> {
  const { Id, Name, State, Config } = info;
  const t = graceSeconds ?? (State.Running && (await missesStopSignal(docker, info)) ? 0 : undefined);
  const { StopTimeout = 10 } = Config as { StopTimeout?: number };
  await docker.call(
    `restart container ${Name.slice(1)}`,
    (api) => api.getContainer(Id).restart(t === undefined ? {} : { t }),
    Math.max(t ?? StopTimeout, 0) + START_SECONDS,
  );
  // An apply that began meanwhile has set the container aside, and its successor needs the ports.
  const now = await inspectContainer(docker, Id);
  if (now?.State.Running && now.Name !== Name)
    await docker.find(`stop container ${now.Name.slice(1)}`, (api) => api.getContainer(Id).stop());
}

/**
 * Restarts a container, and then those of `others` that run in its network or its processes, which would be left with
 * neither. Gives the ids of all that were restarted: none if this engine has no such container.
 */
export async function restartContainer(
  docker: DockerClient,
  { id, graceSeconds, mayStart }: Restartable,
  others: readonly Restartable[],
): Promise<string[]> {
  const info = await inspectContainer(docker, id);
  if (info?.Id !== id) return [];
  if (!info.State.Running && !mayStart)
    failCall("It is not meant to be running", "A job, or a container with start = false, is started only by a run.");
  await restartOne(docker, info, graceSeconds);
  const rest = others.filter((other) => other.id !== id);
  const found = await Promise.all(rest.map((other) => inspectContainer(docker, other.id)));
  const restarted = [id];
  for (const [index, other] of found.entries()) {
    const isSidecar =
      other?.State.Running && sharedContainers(other).some((one) => [id, info.Name.slice(1)].includes(one));
    if (isSidecar) restarted.push(...(await restartContainer(docker, rest[index], rest)));
  }
  return restarted;
}
