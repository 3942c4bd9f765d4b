import type { ContainerInfo } from "dockerode";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { fullName } from "@/lib/providers/docker/image/reference";
import { isHelper, isReserved } from "@/lib/providers/docker/volume/reserved";
import { type ExclusiveType, keys } from "./names";
import type { Holders } from "./register";

export type Ownable = Readonly<{
  type: ExclusiveType | "docker_image";
  /** Whole. For a volume or an image, its name. */
  id: string;
  name?: string;
  /** For a container, the service whose task it is. */
  serviceId?: string;
  /** For an image, its id, if the containers that run it by that are to count. */
  imageId?: string;
}>;

const SERVICE_LABEL = "com.docker.swarm.service.id";

export const ownableContainer = ({
  Id,
  Names,
  Labels,
}: Pick<ContainerInfo, "Id" | "Names" | "Labels">): Ownable & Readonly<{ name: string }> => ({
  type: "docker_container",
  id: Id,
  // A link gives a container further names, each below another's.
  name: Names.find((name) => name.lastIndexOf("/") === 0)?.slice(1) ?? Id,
  serviceId: Labels?.[SERVICE_LABEL],
});

const together = (all: readonly Holders[]): Holders => ({
  ...all.find(({ other }) => other),
  isOurs: all.some(({ isOurs }) => isOurs),
});

const listings = new WeakMap<DockerClient, Promise<ContainerInfo[]>>();

/** Questions that are asked at once share one listing. */
async function holdersOfContainers(docker: DockerClient, test: (one: ContainerInfo) => boolean): Promise<Holders> {
  if (!listings.has(docker)) {
    const listing = docker.call("list the containers", (api) => api.listContainers({ all: true }));
    listings.set(
      docker,
      listing.finally(() => listings.delete(docker)),
    );
  }
  const users = (await listings.get(docker)!).filter((one) => test(one) && !isHelper(one));
  return together(await Promise.all(users.map((container) => whose(docker, ownableContainer(container)))));
}

/**
 * Whose is this? An object is the workspace's that has it in state, or whose apply is making it. Failing that, a task is its
 * service's and a volume is its containers'. An image is `other`'s if they manage or run it, and ours only if we built it.
 */
export async function whose(docker: DockerClient, { type, id, name, serviceId, imageId }: Ownable): Promise<Holders> {
  const { register } = docker.endpoint;
  if (!register) return {};
  if (isReserved(name ?? id)) return { other: "Plandock's snapshots" };
  if (type === "docker_image") {
    const [built, left, ...users] = await Promise.all([
      register.holders(keys.builtImage(id)),
      register.holders(keys.leftImage(id)),
      register.holders(keys.image(id)),
      holdersOfContainers(docker, ({ Image, ImageID }) => fullName(Image) === fullName(id) || ImageID === imageId),
    ]);
    return { ...together([built, ...users]), isOurs: built.isOurs || (left.isOurs && !built.other) };
  }
  const direct = await register.holders(keys.object(type, id));
  if (direct.isOurs || direct.other) return direct;
  if (type === "docker_volume")
    return holdersOfContainers(docker, ({ Mounts }) => Mounts?.some(({ Name }) => Name === id));
  if (serviceId) return whose(docker, { type: "docker_service", id: serviceId, name: name?.split(".")[0] });
  return name ? register.holders(keys.name(type, name)) : {};
}

/** The workspace that has it, if this one has no share in it. */
export const stranger = ({ isOurs, other }: Holders): string | undefined => (isOurs ? undefined : other);

/** Leaves out what is another workspace's. */
export async function withoutStrangers<Item>(
  docker: DockerClient,
  items: readonly Item[],
  ownable: (item: Item) => Ownable,
): Promise<Item[]> {
  const holders = await Promise.all(items.map((item) => whose(docker, ownable(item))));
  return items.filter((_, index) => !stranger(holders[index]));
}
