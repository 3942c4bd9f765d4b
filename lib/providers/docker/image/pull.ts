import type { ImageInspectInfo } from "dockerode";
import type { ImagePin } from "@/lib/engine/plan/changes";
import type { CallContext } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { engineLogin, loginFor } from "@/lib/providers/docker/registry/logins";
import { timeoutSeconds } from "@/lib/providers/docker/shared";
import { failCall } from "@/lib/providers/sdk/validation";
import { follow } from "./messages";
import { atDigest, fullName, isImageId, parseReference, withoutTag } from "./reference";
import { giveNames, stagingOf, tagImage } from "./staging";

export const inspectImage = (docker: DockerClient, name: string): Promise<ImageInspectInfo | undefined> =>
  docker.find(`read image ${name}`, (api) => api.getImage(name).inspect());

/** `isFresh` asks for the registry's image, even where the engine has one of that name. */
export type PullOptions = Readonly<{ platform?: string; timeout?: string; isFresh?: boolean }>;

type Pulled = Readonly<{ error?: string; digest?: string }>;

async function tryPull(
  docker: DockerClient,
  name: string,
  options: PullOptions,
  context: CallContext,
): Promise<Pulled> {
  const { registry, tag, digest } = parseReference(name);
  const authconfig = engineLogin(loginFor(docker.endpoint, registry));
  const query = { fromImage: withoutTag(name), tag: digest ?? tag, platform: options.platform ?? "" };
  context.progress(`Pulling ${name}`);
  let pulled: string | undefined;
  const error = await docker.call(
    `pull image ${name}`,
    (api) =>
      follow(api.createImage(authconfig, query), ({ status, id }) => {
        if (status === "Pull complete") context.progress(`Pulled layer ${id} of ${name}`);
        pulled ??= status?.match(/^Digest: (\S+)/)?.[1];
      }),
    timeoutSeconds(options.timeout),
  );
  return { error, digest: pulled };
}

function failPull(name: string, error: string): never {
  failCall(
    `Unable to pull image ${name}`,
    `Docker answered: ${error}\n\nCheck the name and the tag, and that the engine can reach ${parseReference(name).registry}. ` +
      "A private image needs a registry login.",
  );
}

const readImage = (docker: DockerClient, name: string): Promise<ImageInspectInfo> =>
  docker.call(`read image ${name}`, (api) => api.getImage(name).inspect());

export function suits({ Os, Architecture }: ImageInspectInfo, platform = ""): boolean {
  const [system, architecture] = platform.split("/");
  return !architecture || (system === Os && architecture === Architecture);
}

/** What a pull gets if it names no platform. */
async function ownPlatform(docker: DockerClient): Promise<string> {
  const { Os, Arch } = await docker.call("read the engine's version", (api) => api.version());
  return `${Os}/${Arch}`;
}

/** The image that a plan names, pulled by its digest if need be. */
async function obtainPinned(
  docker: DockerClient,
  { name, id, digest }: ImagePin,
  options: PullOptions,
  context: CallContext,
): Promise<ImageInspectInfo> {
  const held = await inspectImage(docker, id ?? atDigest(name, digest!));
  if (held && suits(held, options.platform || (id ? "" : await ownPlatform(docker)))) return held;
  if (!digest)
    failCall("The planned image is gone", `The host no longer has ${id}, which ${name} stood for. Plan again.`);
  const exact = atDigest(name, digest);
  const { error } = await tryPull(docker, exact, options, context);
  if (!error) return readImage(docker, exact);
  if (!held) failPull(exact, error);

  // Docker's older image store keeps one platform for each digest, and takes a second only by a tag.
  const old = await inspectImage(docker, name);
  const byTag = await tryPull(docker, name, options, context);
  if (byTag.error) failPull(name, byTag.error);
  const pulled = await readImage(docker, name);
  if (old) await tagImage(docker, old.Id, name);
  if (byTag.digest === digest) return pulled;
  if (!old) await docker.find(`remove image ${name}`, (api) => api.getImage(name).remove());
  failCall("The image has changed since the plan", `${name} is no longer ${digest}. Plan again to review it.`);
}

/** What a step gets under a name. Anyone may have moved a tag since Prepare, so an approved image is given it again. */
export async function imageForStep(docker: DockerClient, name: string): Promise<ImageInspectInfo | undefined> {
  const [{ waiting, approved, missing }, key] = [stagingOf(docker), fullName(name)];
  await missing.get(key)?.();
  const pulled = docker.prefetched.has(key) && waiting.get(key);
  if (pulled) await giveNames(docker, pulled, [name]);
  const [present, id] = [await inspectImage(docker, name), approved.get(key)];
  if (!id || present?.Id === id) return present;
  await tagImage(docker, id, name);
  return readImage(docker, id);
}

/** The engine's image of that name, pulled first if need be. */
export async function ensureImage(
  docker: DockerClient,
  name: string,
  options: PullOptions,
  context: CallContext,
): Promise<ImageInspectInfo> {
  const { pins, approved } = stagingOf(docker);
  const present = await imageForStep(docker, name);
  if (isImageId(name)) {
    return (
      present ??
      failCall(
        "Missing image",
        `The engine has no image ${name}, and an id cannot be pulled. Plan again, or use the image's name.`,
      )
    );
  }
  const pin = pins.get(fullName(name));
  const isStale = options.isFresh && !pin && !docker.prefetched.get(fullName(name))?.isFresh;
  if (present && !isStale && suits(present, options.platform)) return present;
  if (pin) {
    const { Id } = await obtainPinned(docker, pin, options, context);
    approved.set(fullName(name), Id);
    await tagImage(docker, Id, name);
  } else {
    const { error } = await tryPull(docker, name, options, context);
    if (error) failPull(name, error);
  }
  return readImage(docker, name);
}

async function prefetchPinned(
  docker: DockerClient,
  pin: ImagePin,
  options: PullOptions,
  context: CallContext,
): Promise<void> {
  const [{ name }, { waiting, approved }] = [pin, stagingOf(docker)];
  const { Id } = await obtainPinned(docker, pin, options, context);
  const old = await inspectImage(docker, name);
  if (!old) await tagImage(docker, Id, name);
  docker.prefetched.set(fullName(name), options);
  approved.set(fullName(name), Id);
  if (old && old.Id !== Id) waiting.set(fullName(name), Id);
}

/** Pulls before an apply's first step. A tag that the pull moves is put back, until a step asks for the image. */
export async function prefetchImage(
  docker: DockerClient,
  name: string,
  options: PullOptions,
  context: CallContext,
): Promise<void> {
  const pin = stagingOf(docker).pins.get(fullName(name));
  if (pin) return prefetchPinned(docker, pin, options, context);
  const mayMove = (options.isFresh || options.platform) && !parseReference(name).digest;
  const old = mayMove ? await inspectImage(docker, name) : undefined;
  const { Id } = await ensureImage(docker, name, options, context);
  docker.prefetched.set(fullName(name), options);
  if (!old || old.Id === Id) return;
  await tagImage(docker, old.Id, name);
  stagingOf(docker).waiting.set(fullName(name), Id);
}
