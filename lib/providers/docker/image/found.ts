import { remember } from "@/lib/collections/maps";
import type { Change } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { isImageName } from "@/lib/providers/docker/checks/forms";
import { textOf } from "@/lib/providers/docker/links/names";
import { unlessDockerFails } from "@/lib/providers/docker/ownership/claims";
import { inspectImage } from "./pull";

// An image that was on the host before an apply may be in no registry, so an undo must not remove it.

const idsBefore = new WeakMap<DockerClient, Map<string, string | undefined>>();

/** Notes what a name stands for, before anything is pulled or built for it. Only the first look counts. */
export async function noteImageOnHost(docker: DockerClient, name: string): Promise<void> {
  const ids = remember(idsBefore, docker, () => new Map());
  if (!ids.has(name)) ids.set(name, (await inspectImage(docker, name))?.Id);
}

/** An apply that deletes something pulls in Prepare, so each image's own step would look too late. */
export async function noteImagesOnHost(docker: DockerClient, changes: readonly Change[]): Promise<void> {
  const created = changes.filter(({ type, prior }) => type === "docker_image" && !prior);
  const names = created.flatMap(({ planned }) => textOf(planned?.value, "name") ?? []).filter(isImageName);
  // What follows meets the same failure, and can point at a block.
  await Promise.all(names.map((name) => noteImageOnHost(docker, name).catch(unlessDockerFails)));
}

export async function wasOnHost(docker: DockerClient, name: string): Promise<boolean> {
  const id = idsBefore.get(docker)?.get(name);
  return id !== undefined && id === (await inspectImage(docker, name))?.Id;
}
