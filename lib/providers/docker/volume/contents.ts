import { createHash } from "node:crypto";
import { pipeline, type Readable, Transform } from "node:stream";
import type Dockerode from "dockerode";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { failCall } from "@/lib/providers/sdk/validation";
import { MOUNT_PATH, withHelpers } from "./helpers";

/** The job that asks for a copy has a limit of its own. */
const COPY_SECONDS = 7 * 86_400;

export const inspectVolume = (
  docker: DockerClient,
  name: string,
): Promise<(Dockerode.VolumeInspectInfo & { CreatedAt?: string }) | undefined> =>
  docker.find(`read volume ${name}`, (api) => api.getVolume(name).inspect());

/** The local driver only mounts a device or a folder, and leaves its files when the volume goes. */
export const outlivesRemoval = ({ Driver, Options }: Dockerode.VolumeInspectInfo): boolean =>
  Driver === "local" && !!Options?.device;

const holdsNothing = (docker: DockerClient, helper: string): Promise<boolean> =>
  docker.call("read a volume", async (api) => {
    const { extract } = await import("tar-stream");
    const archive = (await api.getContainer(helper).getArchive({ path: MOUNT_PATH })) as Readable;
    let entries = 0;
    // The first entry is the folder itself.
    for await (const entry of pipeline(archive, extract(), () => {})) if (entry.resume() && ++entries > 1) break;
    archive.destroy();
    return entries <= 1;
  });

export const isEmpty = (docker: DockerClient, name: string): Promise<boolean> =>
  withHelpers(docker, createHash("sha256").update(name).digest("hex").slice(0, 32), async (open) =>
    holdsNothing(docker, await open(name, "read")),
  );

/** Streams one helper's volume into another's, and gives the size of the archive. */
async function transfer(docker: DockerClient, source: string, target: string): Promise<number> {
  // Only from the root does Docker set the volume's own owner and mode, and take links that lead out of it.
  // Podman reaches a stopped container's volume only by a path within it.
  const [from, to] = (await docker.engine()).isPodman ? [`${MOUNT_PATH}/.`, MOUNT_PATH] : [MOUNT_PATH, "/"];
  let bytes = 0;
  async function copy(api: Dockerode): Promise<void> {
    const archive = (await api.getContainer(source).getArchive({ path: from })) as Readable;
    const counted = new Transform({
      transform(chunk: Buffer, _encoding, pass) {
        bytes += chunk.length;
        pass(null, chunk);
      },
    });
    const read = new Promise<void>((resolve, reject) =>
      pipeline(archive, counted, (error) => (error ? reject(error) : resolve())),
    );
    try {
      await Promise.all([api.getContainer(target).putArchive(counted, { path: to }), read]);
    } finally {
      archive.destroy();
    }
  }
  await docker.call("copy the volume's files", copy, COPY_SECONDS);
  return bytes;
}

/** Copies a volume's files into an empty one, and gives the size of their archive. `owner` is as in `withHelpers`. */
export async function copyVolume(docker: DockerClient, owner: string, from: string, to: string): Promise<number> {
  // To mount a volume that is gone would make it again, empty.
  if (!(await inspectVolume(docker, from))) failCall("Nothing to copy", "The host no longer has the volume.");
  return withHelpers(docker, owner, async (open) => {
    const [source, target] = [await open(from, "read"), await open(to, "write")];
    if (!(await holdsNothing(docker, target))) failCall("Nothing was copied", "The new volume already holds files.");
    const bytes = await transfer(docker, source, target);
    if ((await holdsNothing(docker, target)) && !(await holdsNothing(docker, source)))
      failCall("Nothing was copied", "The engine took the files, but did not put them in the volume.");
    return bytes;
  });
}
