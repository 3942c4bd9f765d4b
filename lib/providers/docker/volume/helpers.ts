import { Readable } from "node:stream";
import type Dockerode from "dockerode";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { follow } from "@/lib/providers/docker/image/messages";
import { unlessDockerFails } from "@/lib/providers/docker/ownership/claims";
import { helperName, isHelper } from "./reserved";

// Docker reaches a volume's files only through a container. One that is never started needs no program, so no pull.

const EMPTY_TAR = Buffer.alloc(1024);
export const MOUNT_PATH = "/volume";

/** Gives the id of a container that has the volume at MOUNT_PATH, for Docker's archive calls. */
export type OpenVolume = (name: string, access: "read" | "write") => Promise<string>;

async function removeHelpersWhere(docker: DockerClient, filters: Record<string, string[]>): Promise<void> {
  const list = (api: Dockerode): Promise<Dockerode.ContainerInfo[]> => api.listContainers({ all: true, filters });
  for (const { Id } of (await docker.call("list the helper containers", list)).filter(isHelper))
    await docker.find("remove a helper container", (api) => api.getContainer(Id).remove());
}

/** Whether any container but a helper mounts a volume, running or not. */
export async function isInUse(docker: DockerClient, volume: string): Promise<boolean> {
  const users = await docker.call(`list the users of volume ${volume}`, (api) =>
    api.listContainers({ all: true, filters: { volume: [volume] } }),
  );
  return !users.every(isHelper);
}

/** A helper that a crash left would keep Docker from removing the volume. */
export const removeHelpersOn = (docker: DockerClient, volume: string): Promise<void> =>
  removeHelpersWhere(docker, { volume: [volume] });

export async function removeHelpers(docker: DockerClient, owner: string): Promise<void> {
  await removeHelpersWhere(docker, { name: [helperName(owner)] });
  await docker.find("remove an empty image", (api) => api.getImage(helperName(owner)).remove());
}

/** Helpers are named after their `owner`, so that whoever next works for it finds what a crash has left. */
export async function withHelpers<Result>(
  docker: DockerClient,
  owner: string,
  work: (open: OpenVolume) => Promise<Result>,
): Promise<Result> {
  const Image = helperName(owner);
  async function open(Source: string, access: "read" | "write"): Promise<string> {
    const mount = { Type: "volume", Source, Target: MOUNT_PATH, ReadOnly: access === "read" };
    const HostConfig = { Mounts: [{ ...mount, VolumeOptions: { NoCopy: true } }], NetworkMode: "none" };
    const request = { name: `${Image}-${access}`, Image, Cmd: ["none"], HostConfig };
    return (await docker.call("open a volume", (api) => api.createContainer(request as object))).id;
  }
  await removeHelpers(docker, owner);
  try {
    await docker.call("make an empty image", (api) =>
      follow(api.importImage(Readable.from([EMPTY_TAR]), { repo: Image }), () => {}),
    );
    return await work(open);
  } finally {
    await removeHelpers(docker, owner).catch(unlessDockerFails);
  }
}
