import type Dockerode from "dockerode";
import { NameTaken, ProviderError, Unanswered } from "@/lib/engine/provider";
import { explainNetworkFailure, networkFailure } from "@/lib/network/failures";
import { failCall } from "@/lib/providers/sdk/validation";
import type { DockerEndpoint } from "./access";
import { openDockerode } from "./library";
import { transport } from "./transport";

const answerSeconds = 60;
const CLOSED = "the connection was closed";

/** The newest Engine API, 1.51, whose fields this provider was written against. */
const newestApi = 51;
const minorOf = (version = "1.0"): number => Number(version.split(".")[1]);

export type Failure = Error & { statusCode?: number; json?: { message?: string } | null; code?: string };

const nameTaken = /is already in use by container|already exists/;

/** Advice for what Docker's own message leaves open. */
const remedies: readonly (readonly [RegExp, string])[] = [
  [
    nameTaken,
    "Choose another name, remove the object that has this one, or import it so that this configuration manages it.",
  ],
  [
    /port is already allocated|address already in use/,
    "Choose another external port, or stop what listens on this one.",
  ],
  [/active endpoints|volume is in use/, "Remove or disconnect the containers that use it, then apply again."],
  [/must force|must be forced/, "Remove the container that uses it, or set keep_locally or force_remove."],
  [/HTTP request to an HTTPS server/, "This host expects TLS. Turn TLS on for it, and give its certificates."],
  [/not a swarm manager/, "Run docker swarm init there, or point the provider at a manager."],
  [/network .* not found/, "Create the network, or refer to its docker_network resource so that it is made first."],
];

/**
 * dockerode repeats a request's body in its URL, which engines and proxies log. Docker's API starts the fields of a body
 * with a capital and the parameters of a URL without one, so each can go to its own place alone.
 */
function keepingBodyOutOfUrl(options: object | undefined): object | undefined {
  const entries = Object.entries(options ?? {}).filter(([name]) => name !== "authconfig");
  const [body, query] = [/^[A-Z]/, /^[a-z]/].map((start) => entries.filter(([name]) => start.test(name)));
  return body.length > 0 ? { _query: Object.fromEntries(query), _body: Object.fromEntries(body) } : options;
}

type Engine = Readonly<{ version: string; api: number; isPodman: boolean }>;
type Request<Result> = (api: Dockerode) => Promise<Result>;

/** One engine. Nothing is loaded or contacted before the first call. */
export class DockerClient {
  /** The images that this apply made sure of before its first step, by full name. */
  readonly prefetched = new Map<string, Readonly<{ isFresh?: boolean }>>();
  /** The containers that this run has read, by id. With `-refresh=false` there are none. */
  readonly refreshed = new Map<string, Dockerode.ContainerInspectInfo | undefined>();
  #options?: ReturnType<typeof transport>;
  #engine?: Promise<Engine>;
  #clockOffset?: Promise<number>;
  /** For each call in flight, what ends it. Undefined once the client is closed. */
  #inFlight?: Set<(reason: string) => void> = new Set();

  constructor(readonly endpoint: DockerEndpoint) {}

  /** The engine's release, and the minor number of the API version that both sides speak. */
  engine(): Promise<Engine> {
    return (this.#engine ??= this.#send("read the engine's version", 20, undefined, async (api) => {
      const { Version, ApiVersion, MinAPIVersion, Components } = await api.version();
      if (!ApiVersion) throw new Error("an answer that is not Docker's");
      return {
        version: Version,
        api: Math.max(Math.min(minorOf(ApiVersion), newestApi), minorOf(MinAPIVersion)),
        isPodman: (Components ?? []).some(({ Name }) => Name === "Podman Engine"),
      };
    }));
  }

  /** The time on the engine's clock, or slightly before. */
  async now(): Promise<Date> {
    const offset = await (this.#clockOffset ??= this.call(
      "read the engine's time",
      async (api) => Date.parse((await api.info()).SystemTime) - Date.now(),
    ));
    return new Date(Date.now() + offset);
  }

  /** Fails the calls in flight and all later ones, and keeps no connection. Only a process that lives on needs it. */
  close(): void {
    for (const giveUp of this.#inFlight ?? []) giveUp(CLOSED);
    this.#inFlight = undefined;
    // An SSH login that is under way would otherwise end up in the pool.
    this.#options?.then(({ agent }) => Object.assign(agent, { keepAlive: false }).destroy()).catch(() => {});
  }

  /** Runs a request. `doing` completes "Unable to …"; a failure names its cause and the way out. */
  async call<Result>(doing: string, request: Request<Result>, seconds = answerSeconds): Promise<Result> {
    return this.#send(doing, seconds, `v1.${(await this.engine()).api}`, request);
  }

  async #send<Result>(
    doing: string,
    seconds: number,
    version: string | undefined,
    request: Request<Result>,
  ): Promise<Result> {
    const { unavailable } = this.endpoint;
    if (unavailable)
      throw new ProviderError([
        { severity: "error", code: "host-unreachable", summary: "No Docker host", detail: unavailable },
      ]);
    const options = await (this.#options ??= transport(this.endpoint));
    const api = openDockerode({ ...options, version });
    const overdue = new AbortController();
    const dial = api.modem.dial.bind(api.modem);
    api.modem.dial = (call, done) => {
      // dockerode puts names into paths as they are, so an odd one could address something else.
      if (/\/\.{0,2}\/|[#%\\\s]|\?./.test(call.path))
        failCall(`Unable to ${doing}`, "That is not a name that Docker accepts.");
      dial({ ...call, options: keepingBodyOutOfUrl(call.options), abortSignal: overdue.signal }, done);
    };
    let giveUp!: (reason: string) => void;
    const limit = new Promise<never>(
      (_, reject) => (giveUp = (reason) => (reject(new Error(reason)), overdue.abort())),
    );
    const timer = setTimeout(giveUp, Math.min(seconds * 1000, 2 ** 31 - 1), `no answer within ${seconds} s`);
    try {
      if (!this.#inFlight?.add(giveUp)) throw new Error(CLOSED);
      return await Promise.race([request(api), limit]);
    } catch (cause) {
      if (cause instanceof ProviderError) throw cause;
      return this.#explain(doing, cause as Failure);
    } finally {
      clearTimeout(timer);
      this.#inFlight?.delete(giveUp);
    }
  }

  /** As `call`, but undefined if the engine answers that there is no such object. */
  find<Result>(doing: string, request: Request<Result>, seconds?: number): Promise<Result | undefined> {
    const unlessMissing = (cause: Failure): undefined => {
      // A proxy's own 404 page says nothing about the object.
      if (cause.statusCode !== 404 || Buffer.isBuffer(cause.json)) throw cause;
    };
    return this.call(doing, (api) => request(api).catch(unlessMissing), seconds);
  }

  async #explain(doing: string, failure: Failure): Promise<never> {
    if (failure.statusCode === undefined) {
      const remedy =
        failure.code === "EACCES"
          ? "Give this user access to the socket, usually by adding it to the docker group."
          : "Check that Docker is running there, or point the provider's host (or DOCKER_HOST) at an engine that is.";
      const { host } = this.endpoint;
      const cause = networkFailure(failure)
        ? explainNetworkFailure(host, failure, remedy)
        : `${host} gave "${failure.message}". ${remedy}`;
      const detail = `Unable to ${doing}: ${cause}`;
      throw new Unanswered([{ severity: "error", code: "host-unreachable", summary: "Cannot reach Docker", detail }]);
    }
    const said = (failure.json?.message ?? failure.message).trim();
    // Only the refusal of a change names what stands in its way, and looking that up takes reads.
    const { register } = this.endpoint;
    const message = register && !/^(read|list) /.test(doing) ? await register.censor(said) : said;
    const remedy = remedies.find(([pattern]) => pattern.test(message))?.[1] ?? "";
    const detail = `Docker answered: ${message}\n\n${remedy}`.trim();
    const Kind = nameTaken.test(message) && doing.startsWith("create ") ? NameTaken : ProviderError;
    throw new Kind([{ severity: "error", summary: `Unable to ${doing}`, detail }]);
  }
}
