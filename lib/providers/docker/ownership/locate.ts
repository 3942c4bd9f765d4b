import type Dockerode from "dockerode";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { type ExclusiveType, kindOf } from "./names";
import type { Holders } from "./register";
import { type Ownable, ownableContainer, whose } from "./whose";

type Found = Omit<Ownable, "type">;

type SwarmObject = Readonly<{ ID: string; Spec?: Readonly<{ Name?: string }> }>;

export const ofSwarm = ({ ID, Spec }: SwarmObject): Readonly<{ id: string; name: string }> => ({
  id: ID,
  name: Spec?.Name ?? "",
});

const inspections: Record<ExclusiveType, (api: Dockerode, reference: string) => Promise<Found>> = {
  async docker_container(api, reference) {
    const { Id, Name, Config } = await api.getContainer(reference).inspect();
    return ownableContainer({ Id, Names: [Name], Labels: Config.Labels });
  },
  async docker_network(api, reference) {
    const { Id, Name } = await api.getNetwork(reference).inspect();
    return { id: Id, name: Name };
  },
  docker_volume: async (api, reference) => ({ id: (await api.getVolume(reference).inspect()).Name }),
  docker_service: async (api, reference) => ofSwarm(await api.getService(reference).inspect()),
  docker_config: async (api, reference) => ofSwarm(await api.getConfig(reference).inspect()),
  docker_secret: async (api, reference) => ofSwarm(await api.getSecret(reference).inspect()),
};

/** The object that Docker takes a reference for: an id, the start of one, or a name. */
export async function locate(
  docker: DockerClient,
  type: ExclusiveType,
  reference: string,
): Promise<Ownable | undefined> {
  const found = await docker.find(`read ${kindOf(type)} ${reference}`, (api) => inspections[type](api, reference));
  return found && { ...found, type };
}

/** `whose`, for a reference. What does not exist is no one's. */
export async function whoseAt(docker: DockerClient, type: ExclusiveType, reference: string): Promise<Holders> {
  const found = docker.endpoint.register && (await locate(docker, type, reference));
  return found ? whose(docker, found) : {};
}
