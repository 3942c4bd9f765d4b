import type Dockerode from "dockerode";
import { ProviderError } from "@/lib/engine/provider";
import { refuse } from "@/lib/providers/validation";
import type { DockerEndpoint } from "./access";

const answerSeconds = 60;

type Failure = Error & { statusCode?: number; json?: { message?: string } | null; code?: string };

/** Advice for what Docker's own message leaves open. */
const remedies: readonly (readonly [RegExp, string])[] = [
  [
    /is already in use by container|already exists/,
    "Choose another name, remove the object that has this one, or import it so that this configuration manages it.",
  ],
  [
    /port is already allocated|address already in use/,
    "Choose another external port, or stop what listens on this one.",
  ],
  [/active endpoints|volume is in use/, "Remove or disconnect the containers that use it, then apply again."],
  [/must force|must be forced/, "Remove the container that uses it, or set keep_locally or force_remove."],
  [/network .* not found/, "Create the network, or refer to its docker_network resource so that it is made first."],
];

function connectionOptions({ host, tls }: DockerEndpoint): Dockerode.DockerOptions {
  const [, scheme, rest] = /^(\w+):\/\/(.+)$/.exec(host) ?? [];
  if (scheme === "unix" || scheme === "npipe") return { socketPath: rest };
  if (scheme !== "tcp" || !URL.canParse(host)) {
    refuse("Unsupported Docker host", `${host} is not a unix://, npipe:// or tcp:// address.`);
  }
  const { hostname, port } = new URL(host);
  return { protocol: tls ? "https" : "http", host: hostname, port: port || (tls ? 2376 : 2375), ...tls };
}

/** One engine. Nothing is loaded or contacted before the first call. */
export class DockerClient {
  #api?: Promise<Dockerode>;

  constructor(readonly endpoint: DockerEndpoint) {}

  async #connect(): Promise<Dockerode> {
    if (this.endpoint.unavailable) refuse("No Docker host", this.endpoint.unavailable);
    const { default: Docker } = await import("dockerode");
    // dockerode fills whatever is left out from DOCKER_HOST, which must not redirect this endpoint.
    const unset = { host: undefined, port: undefined, socketPath: undefined, protocol: undefined };
    return new Docker({ ...unset, ...connectionOptions(this.endpoint) });
  }

  /** Runs a request. `doing` completes "Unable to …"; a failure names its cause and the way out. */
  async call<Result>(
    doing: string,
    request: (api: Dockerode) => Promise<Result>,
    seconds = answerSeconds,
  ): Promise<Result> {
    const api = await (this.#api ??= this.#connect());
    let timer: NodeJS.Timeout | undefined;
    const overdue = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer within ${seconds} s`)), seconds * 1000);
    });
    try {
      return await Promise.race([request(api), overdue]);
    } catch (cause) {
      if (cause instanceof ProviderError) throw cause;
      return this.#explain(doing, cause as Failure);
    } finally {
      clearTimeout(timer);
    }
  }

  /** As `call`, but undefined if the engine answers that there is no such object. */
  find<Result>(
    doing: string,
    request: (api: Dockerode) => Promise<Result>,
    seconds?: number,
  ): Promise<Result | undefined> {
    const unlessMissing = (cause: Failure): undefined => {
      if (cause.statusCode !== 404) throw cause;
    };
    return this.call(doing, (api) => request(api).catch(unlessMissing), seconds);
  }

  #explain(doing: string, failure: Failure): never {
    if (failure.statusCode === undefined) {
      const remedy =
        failure.code === "EACCES"
          ? "Give this user access to the socket, usually by adding it to the docker group."
          : "Check that Docker is running there, or point the provider's host (or DOCKER_HOST) at an engine that is.";
      refuse("Cannot reach Docker", `Unable to ${doing}: ${this.endpoint.host} gave "${failure.message}". ${remedy}`);
    }
    const message = (failure.json?.message ?? failure.message).trim();
    const remedy = remedies.find(([pattern]) => pattern.test(message))?.[1] ?? "";
    refuse(`Unable to ${doing}`, `Docker answered: ${message}\n\n${remedy}`.trim());
  }
}
