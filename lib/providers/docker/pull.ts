import { createInterface } from "node:readline";
import type { ImageInspectInfo } from "dockerode";
import type { CallContext } from "@/lib/engine/provider";
import { refuse } from "@/lib/providers/validation";
import type { DockerClient } from "./client";
import { timeoutSeconds } from "./shared";

export const inspectImage = (docker: DockerClient, name: string): Promise<ImageInspectInfo | undefined> =>
  docker.find(`read image ${name}`, (api) => api.getImage(name).inspect());

const hubAliases = /^((index|registry-1|registry\.hub)\.)?docker\.(io|com)$/;

/** The registry in an image's name or a login's address. */
function registryOf(reference: string): string {
  const [first] = reference.replace(/^https?:\/\//, "").split("/");
  return /[.:]|^localhost$/.test(first) && !hubAliases.test(first) ? first : "docker.io";
}

type PullOptions = Readonly<{ platform?: string; timeout?: string }>;

export async function pullImage(
  docker: DockerClient,
  name: string,
  options: PullOptions,
  context: CallContext,
): Promise<void> {
  const registry = name.includes("/") ? registryOf(name) : "docker.io";
  const login = docker.endpoint.registries?.find(({ address }) => registryOf(address) === registry);
  const authconfig = login && { username: login.username, password: login.password, serveraddress: login.address };
  const failed = (message: string): never =>
    refuse(
      `Unable to pull image ${name}`,
      `Docker answered: ${message}\n\nCheck the name and the tag, and that the engine can reach ${registry}. ` +
        "A private image needs a registry login.",
    );
  // With no tag, the engine would pull every tag.
  const reference = /[:@][^/]+$/.test(name) ? name : `${name}:latest`;

  context.progress(`Pulling ${name}`);
  await docker.call(
    `pull image ${name}`,
    async (api) => {
      const stream = await api
        .pull(reference, { authconfig, platform: options.platform || undefined })
        .catch((cause) => {
          if (cause.statusCode) failed(cause.json?.message ?? cause.message);
          throw cause;
        });
      // A pull that fails part-way still has status 200: the error is one of its messages.
      for await (const line of createInterface({ input: stream })) {
        const { error, status, id } = JSON.parse(line) as { error?: string; status?: string; id?: string };
        if (error) failed(error);
        if (status === "Pull complete") context.progress(`Pulled layer ${id} of ${name}`);
      }
    },
    timeoutSeconds(options.timeout),
  );
}

/** The engine's image of that name, pulled first if it has none. */
export async function ensureImage(
  docker: DockerClient,
  name: string,
  options: PullOptions,
  context: CallContext,
): Promise<ImageInspectInfo> {
  const present = await inspectImage(docker, name);
  if (present) return present;
  if (name.startsWith("sha256:")) {
    refuse(
      "Missing image",
      `The engine has no image ${name}, and an id cannot be pulled. Plan again, or use the image's name.`,
    );
  }
  await pullImage(docker, name, options, context);
  return docker.call(`read image ${name}`, (api) => api.getImage(name).inspect());
}
