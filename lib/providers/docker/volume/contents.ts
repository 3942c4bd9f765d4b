import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { follow } from "@/lib/providers/docker/image/messages";

// Docker reaches a volume's files only through a container. One that is never started needs no program, so no pull.

const EMPTY_TAR = Buffer.alloc(1024);
export const MOUNT_PATH = "/volume";

/** Gives `work` the id of a container that has the volume at MOUNT_PATH, for Docker's archive calls. */
export async function withVolume<Result>(
  docker: DockerClient,
  name: string,
  work: (container: string) => Promise<Result>,
): Promise<Result> {
  const helper = `plandock-volume-${randomBytes(6).toString("hex")}`;
  try {
    await docker.call("make an empty image", (api) =>
      follow(api.importImage(Readable.from([EMPTY_TAR]), { repo: helper }), () => {}),
    );
    const Mounts = [{ Type: "volume", Source: name, Target: MOUNT_PATH, VolumeOptions: { NoCopy: true } }];
    const request = { name: helper, Image: helper, Cmd: ["none"], HostConfig: { Mounts, NetworkMode: "none" } };
    const { id } = await docker.call(`open volume ${name}`, (api) => api.createContainer(request as object));
    return await work(id);
  } finally {
    await docker.find(`close volume ${name}`, (api) => api.getContainer(helper).remove());
    await docker.find("remove an empty image", (api) => api.getImage(helper).remove());
  }
}

export const isEmpty = (docker: DockerClient, name: string): Promise<boolean> =>
  withVolume(docker, name, (id) =>
    docker.call(`read volume ${name}`, async (api) => {
      const { extract } = await import("tar-stream");
      const archive = (await api.getContainer(id).getArchive({ path: MOUNT_PATH })) as Readable;
      let entries = 0;
      // The first entry is the folder itself.
      for await (const entry of archive.pipe(extract())) if (entry.resume() && ++entries > 1) break;
      archive.destroy();
      return entries <= 1;
    }),
  );
