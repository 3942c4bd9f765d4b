import type { AuthConfig, ImageInspectInfo } from "dockerode";
import { remember } from "@/lib/collections/maps";
import type { DockerClient, Failure } from "@/lib/providers/docker/connection/client";
import { keys } from "@/lib/providers/docker/ownership/names";
import { stranger } from "@/lib/providers/docker/ownership/whose";
import { requireAllowed } from "@/lib/providers/docker/registry/allowed";
import { engineLogin, loginFor, type OwnLogin } from "@/lib/providers/docker/registry/logins";
import { inspectImage } from "./pull";
import { fullName, parseReference } from "./reference";
import { type RunningImage, runningImages } from "./tags";

const REGISTRY_SECONDS = 10;

/** A registry answers for a repository that it lacks as for one that needs a login. Either way a pull would fail. */
const NOT_ON_OFFER =
  /manifest unknown|name unknown|not found|denied|unauthorized|no basic auth credentials|invalid reference format/i;

/** What a name stands for in its registry, if anything. The engine asks, so that its mirrors and its way there count. */
export async function offeredDigest(docker: DockerClient, name: string, login?: OwnLogin): Promise<string | undefined> {
  const { registry } = parseReference(name);
  requireAllowed(docker.endpoint, registry);
  const authconfig = engineLogin(loginFor(docker.endpoint, registry, login)) as AuthConfig;
  const unlessAbsent = (cause: Failure): undefined => {
    if (!NOT_ON_OFFER.test(cause.json?.message ?? "")) throw cause;
  };
  const found = await docker.call(
    `look for ${name} in ${registry}`,
    (api) => api.getImage(name).distribution({ authconfig }).catch(unlessAbsent),
    REGISTRY_SECONDS,
  );
  return found?.Descriptor.digest;
}

/** What a plan asks about images. Each question is put once, and fails with a ProviderError. */
export class ImageLookup {
  readonly #held = new Map<string, Promise<ImageInspectInfo | undefined>>();
  readonly #offered = new Map<string, Promise<string | undefined>>();
  #running?: Promise<ReadonlyMap<string, RunningImage>>;

  constructor(private readonly docker: DockerClient) {}

  held(name: string): Promise<ImageInspectInfo | undefined> {
    return remember(this.#held, name, () => inspectImage(this.docker, name));
  }

  offered(name: string, login?: OwnLogin): Promise<string | undefined> {
    return remember(this.#offered, fullName(name), () => offeredDigest(this.docker, name, login));
  }

  /** What a container or a service runs. */
  async runBy(id: string): Promise<RunningImage | undefined> {
    return (await (this.#running ??= runningImages(this.docker))).get(id);
  }

  async isBuiltByStranger(name: string): Promise<boolean> {
    return !!stranger((await this.docker.endpoint.register?.holders(keys.builtImage(name))) ?? {});
  }
}
