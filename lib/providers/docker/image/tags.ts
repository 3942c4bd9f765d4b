import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { Repository } from "@/lib/providers/docker/registry/client";
import { inspectImage } from "./pull";
import { isImageId, parseReference, repositoryOf } from "./reference";

/** An image's name, and what it stood for: the engine's id, and the registry's digest if it came from one. */
export type TaggedImage = Readonly<{ name: string; id: string; digest?: string }>;

/** Undefined for a name that the engine lacks, or that can only ever mean one image. */
export async function readTag(docker: DockerClient, name: string): Promise<TaggedImage | undefined> {
  const found = isImageId(name) || parseReference(name).digest ? undefined : await inspectImage(docker, name);
  const digest = found?.RepoDigests?.find((other) => repositoryOf(other) === repositoryOf(name))?.split("@")[1];
  return found && { name, id: found.Id, digest };
}

/** What an apply would now get by that name: the engine's image if it has one, or else the registry's. */
export async function tagToday(
  docker: DockerClient,
  { name, id, digest }: TaggedImage,
): Promise<"same" | "moved" | "gone"> {
  const present = await inspectImage(docker, name);
  if (present) return present.Id === id ? "same" : "moved";
  const offered = digest && (await new Repository(docker.endpoint, { name }).digest());
  return !offered ? "gone" : offered === digest ? "same" : "moved";
}
