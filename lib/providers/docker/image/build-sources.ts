import { posix } from "node:path";
import type { Files } from "@/lib/language/files";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { failCall } from "@/lib/providers/sdk/validation";
import type { Build } from "./build-schema";

/** Makes a provider's error of whatever goes wrong in reading a build's files. */
export function readingContext<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    failCall("Cannot read the build context", (cause as Error).message, ["build"]);
  }
}

/** The context's folder, and the Dockerfile, which may be named from there or from the configuration's folder. */
export function locateBuild(
  { context, dockerfile }: Pick<Build, "context" | "dockerfile">,
  files: Files,
): Readonly<{ root: string; source: string }> {
  const root = context.replace(/^~(?=\/|$)/, files.home ?? "~");
  if (files.stat(root)?.kind !== "directory") throw new Error(`There is no folder "${context}".`);
  const inRoot = posix.join(root, dockerfile);
  const isInRoot = dockerfile === "Dockerfile" || (!posix.isAbsolute(dockerfile) && files.stat(inRoot));
  const source = isInRoot ? inRoot : dockerfile;
  if (files.stat(source)?.kind !== "file") throw new Error(`"${context}" has no ${dockerfile}.`);
  return { root, source };
}

export function secretValue(docker: DockerClient, { id, src, env }: Build["secrets"][number], files: Files): Buffer {
  if (src && files.stat(src)) return files.read(src);
  const value = src ? undefined : docker.endpoint.machine?.variable(env || id);
  if (value !== undefined) return Buffer.from(value);
  const missing = src ? `there is no file ${src}` : `${env || id} is not set. On the server only src can give a secret`;
  failCall("Missing build secret", `For the secret ${id}, ${missing}.`, ["build"]);
}
