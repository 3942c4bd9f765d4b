import type { ImageInspectInfo } from "dockerode";
import type { CallContext } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { engineLogin, loginFor } from "@/lib/providers/docker/registry/logins";
import { timeoutSeconds } from "@/lib/providers/docker/shared";
import { failCall } from "@/lib/providers/sdk/validation";
import { follow } from "./messages";
import { fullName, isImageId, parseReference } from "./reference";
import { giveNames, stagingOf, tagImage } from "./staging";

export const inspectImage = (docker: DockerClient, name: string): Promise<ImageInspectInfo | undefined> =>
  docker.find(`read image ${name}`, (api) => api.getImage(name).inspect());

/** `isFresh` asks for the registry's image, even where the engine has one of that name. */
export type PullOptions = Readonly<{ platform?: string; timeout?: string; isFresh?: boolean }>;

async function pull(docker: DockerClient, name: string, options: PullOptions, context: CallContext): Promise<void> {
  const { registry, tag, digest } = parseReference(name);
  const authconfig = engineLogin(loginFor(docker.endpoint, registry));
  const query = {
    fromImage: name.replace(/(:[^/:@]+)?(@.*)?$/, ""),
    tag: digest ?? tag,
    platform: options.platform ?? "",
  };
  context.progress(`Pulling ${name}`);
  const error = await docker.call(
    `pull image ${name}`,
    (api) =>
      follow(api.createImage(authconfig, query), ({ status, id }) => {
        if (status === "Pull complete") context.progress(`Pulled layer ${id} of ${name}`);
      }),
    timeoutSeconds(options.timeout),
  );
  if (!error) return;
  failCall(
    `Unable to pull image ${name}`,
    `Docker answered: ${error}\n\nCheck the name and the tag, and that the engine can reach ${registry}. ` +
      "A private image needs a registry login.",
  );
}

function suits({ Os, Architecture }: ImageInspectInfo, platform = ""): boolean {
  const [system, architecture] = platform.split("/");
  return !architecture || (system === Os && architecture === Architecture);
}

/** The engine's image of that name, pulled first if need be. */
export async function ensureImage(
  docker: DockerClient,
  name: string,
  options: PullOptions,
  context: CallContext,
): Promise<ImageInspectInfo> {
  const pulled = docker.prefetched.has(fullName(name)) && stagingOf(docker).waiting.get(fullName(name));
  if (pulled) await giveNames(docker, pulled, [name]);
  const present = await inspectImage(docker, name);
  if (isImageId(name)) {
    return (
      present ??
      failCall(
        "Missing image",
        `The engine has no image ${name}, and an id cannot be pulled. Plan again, or use the image's name.`,
      )
    );
  }
  const isStale = options.isFresh && !docker.prefetched.get(fullName(name))?.isFresh;
  if (present && !isStale && suits(present, options.platform)) return present;
  await pull(docker, name, options, context);
  return docker.call(`read image ${name}`, (api) => api.getImage(name).inspect());
}

/** Pulls before an apply's first step. A tag that the pull moves is put back, until a step asks for the image. */
export async function prefetchImage(
  docker: DockerClient,
  name: string,
  options: PullOptions,
  context: CallContext,
): Promise<void> {
  const mayMove = (options.isFresh || options.platform) && !parseReference(name).digest;
  const old = mayMove ? await inspectImage(docker, name) : undefined;
  const { Id } = await ensureImage(docker, name, options, context);
  docker.prefetched.set(fullName(name), options);
  if (!old || old.Id === Id) return;
  await tagImage(docker, old.Id, name);
  stagingOf(docker).waiting.set(fullName(name), Id);
}
