import type { ImageInspectInfo } from "dockerode";
import type { DockerClient, Failure } from "@/lib/providers/docker/connection/client";
import { repositoryOf } from "./reference";

/** The engine's id, and the registry's digest if the image came from one. A service has only a digest, which is its id too. */
export type RunningImage = Readonly<{ id: string; digest?: string }>;

/** An image's name, and what it stood for. */
export type TaggedImage = RunningImage & Readonly<{ name: string }>;

/** A resource that names a tag: an image by its id, or a container or a service by its own. */
export type TagHolder = Readonly<{ name: string; imageId?: string; objectId?: string }>;

/** The digest under which the repository of that name has the image. */
export const digestOf = ({ RepoDigests }: ImageInspectInfo, name: string): string | undefined =>
  RepoDigests?.find((other) => repositoryOf(other) === repositoryOf(name))?.split("@")[1];

type ServiceTemplate = Readonly<{ ContainerSpec?: { Image?: string } }>;

/** By their ids: what the containers run, and the services that name a digest. */
export function runningImages(docker: DockerClient): Promise<Map<string, RunningImage>> {
  const unlessNoSwarm = (cause: Failure): never[] => {
    if (cause.statusCode === undefined) throw cause;
    return [];
  };
  return docker.call("list the images in use", async (api) => {
    const [containers, services] = await Promise.all([
      api.listContainers({ all: true }),
      api.listServices().catch(unlessNoSwarm),
    ]);
    const images = new Map<string, RunningImage>(containers.map(({ Id, ImageID }) => [Id, { id: ImageID }]));
    for (const { ID, Spec } of services) {
      const digest = (Spec?.TaskTemplate as ServiceTemplate | undefined)?.ContainerSpec?.Image?.split("@")[1];
      if (digest) images.set(ID, { id: digest, digest });
    }
    return images;
  });
}
