import type { ApplyContext } from "@/lib/engine/provider";
import type { DockerClient, Failure } from "@/lib/providers/docker/connection/client";
import { timeoutSeconds } from "@/lib/providers/docker/shared";
import type { Container } from "./schema";
import { missesStopSignal } from "./signals";
import { inspectContainer } from "./start";

function unlessStopped(cause: Failure): void {
  if (cause.statusCode !== 304) throw cause;
}

/**
 * Stops a container as `docker stop` does, and resolves once it has ended. One that is stopped or gone is left so.
 * Whenever there may be a wait, the call's slot is released first.
 */
export async function stopContainer(
  docker: DockerClient,
  { id, name, destroy_grace_seconds: grace, timeouts }: Container,
  context: Pick<ApplyContext, "releaseSlot">,
): Promise<void> {
  const info = await inspectContainer(docker, id!);
  if (!info || !(info.State.Running || info.State.Paused || info.State.Restarting)) return;
  if (info.State.Paused) {
    // If it was unpaused meanwhile, so much the better. Any other trouble shows in the stop.
    await docker.call(`unpause container ${name}`, (api) =>
      api
        .getContainer(id!)
        .unpause()
        .catch(() => undefined),
    );
  }
  // Left undefined, the limit is the container's own, or else the engine's.
  const seconds = grace ?? ((await missesStopSignal(docker, info)) ? 0 : undefined);
  if (seconds !== 0) context.releaseSlot();
  const { StopTimeout = 0 } = info.Config as { StopTimeout?: number };
  await docker.find(
    `stop container ${name}`,
    (api) =>
      api
        .getContainer(id!)
        .stop(seconds === undefined ? {} : { t: seconds })
        .catch(unlessStopped),
    timeoutSeconds(timeouts?.delete) + Math.max(seconds ?? StopTimeout, 10),
  );
}
