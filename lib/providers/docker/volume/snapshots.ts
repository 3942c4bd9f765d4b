import { ProviderError } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { unlessDockerFails } from "@/lib/providers/docker/ownership/claims";
import { failCall } from "@/lib/providers/sdk/validation";
import { copyVolume } from "./contents";
import { removeHelpers, removeHelpersOn } from "./helpers";
import { snapshotVolume } from "./reserved";

export const causeOf = ({ problems }: ProviderError): string => problems.map(({ detail }) => detail).join(" ");

/** Removes a snapshot, whole or not, with whatever a crash left of its helpers. */
export async function removeSnapshot(docker: DockerClient, id: string): Promise<void> {
  await removeHelpers(docker, id);
  await docker.find("remove a snapshot", (api) => api.getVolume(snapshotVolume(id)).remove());
}

/** Copies a volume to a sibling, and gives the size of its archive. If it fails, nothing of the copy stays. */
export async function takeSnapshot(docker: DockerClient, volume: string, id: string): Promise<number> {
  const Name = snapshotVolume(id);
  try {
    await docker.call("make a volume for the snapshot", (api) => api.createVolume({ Name, Driver: "local" }));
    return await copyVolume(docker, id, volume, Name);
  } catch (error) {
    await removeSnapshot(docker, id).catch(unlessDockerFails);
    throw error;
  }
}

/** Fills a volume that has just been made. If that fails the volume goes, so that nothing starts on part of its data. */
export async function fillVolume(docker: DockerClient, volume: string, id: string): Promise<void> {
  try {
    await copyVolume(docker, id, snapshotVolume(id), volume);
  } catch (error) {
    if (!(error instanceof ProviderError)) throw error;
    await removeHelpersOn(docker, volume);
    await docker.find(`remove volume ${volume}`, (api) => api.getVolume(volume).remove());
    failCall("The snapshot could not be restored", `${causeOf(error)}\n\nThe snapshot itself is unchanged.`);
  }
}
