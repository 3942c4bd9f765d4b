import { remember } from "@/lib/collections/maps";
import type { CallContext } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import type { Build } from "./build-schema";
import { inspectImage } from "./pull";
import { fullName } from "./reference";
import { giveNames, stagingOf } from "./staging";

export type WantedBuild = Readonly<{ name: string; build: Build; platform?: string; timeout?: string }>;

export const buildKey = ({ name, build, platform }: WantedBuild): string =>
  JSON.stringify([fullName(name), platform || "", build]);

/** The id of a build's image. Resources that declare the same one share it, as two builds may give two ids. */
export const buildOnce = (docker: DockerClient, wanted: WantedBuild, context: CallContext): Promise<string> =>
  remember(stagingOf(docker).builds, buildKey(wanted), async () =>
    (await import("./build")).buildImage(docker, wanted, context),
  );

export async function buildAndTag(docker: DockerClient, wanted: WantedBuild, context: CallContext): Promise<void> {
  let id = await buildOnce(docker, wanted, context);
  // Until it has a name, a prune can take the image.
  if (!(await inspectImage(docker, id))) {
    stagingOf(docker).builds.delete(buildKey(wanted));
    id = await buildOnce(docker, wanted, context);
  }
  await giveNames(docker, id, [wanted.name, ...(wanted.build.tag ?? [])]);
}
