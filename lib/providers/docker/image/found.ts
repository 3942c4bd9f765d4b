import type { Change } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { isImageName } from "@/lib/providers/docker/checks/forms";
import { textOf } from "@/lib/providers/docker/links/names";
import { inspectImage } from "./pull";

// An image that was on the host before an apply may be in no registry, so an undo must not remove it.

const idsBefore = new WeakMap<DockerClient, Map<string, string | undefined>>();

/** Notes, before anything is pulled or built, what the names of the images to be created stand for. */
export async function noteImagesOnHost(docker: DockerClient, changes: readonly Change[]): Promise<void> {
  const ids = new Map<string, string | undefined>();
  idsBefore.set(docker, ids);
  for (const { type, prior, planned } of changes)
    if (type === "docker_image" && !prior) await noteImageOnHost(docker, textOf(planned?.value, "name"));
}

/** Only the first look counts. A name that the plan did not know gets its first in the image's own step. */
export async function noteImageOnHost(docker: DockerClient, name: string | undefined): Promise<void> {
  const ids = idsBefore.get(docker);
  if (name && ids && !ids.has(name) && isImageName(name)) ids.set(name, (await inspectImage(docker, name))?.Id);
}

export async function wasOnHost(docker: DockerClient, name: string): Promise<boolean> {
  const id = idsBefore.get(docker)?.get(name);
  return id !== undefined && id === (await inspectImage(docker, name))?.Id;
}
