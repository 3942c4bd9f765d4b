import { remember } from "@/lib/collections/maps";
import { ProviderError } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";

type DriverKind = "Log" | "Network" | "Volume";

type Info = Readonly<{
  NCPU: number;
  ServerVersion: string;
  BuildahVersion?: string;
  Runtimes?: Readonly<Record<string, unknown>>;
  Plugins?: Readonly<Partial<Record<DriverKind, readonly string[] | null>>>;
  Swarm?: Readonly<{ ControlAvailable?: boolean }>;
}>;

const ANSWER_SECONDS = 10;

const infos = new WeakMap<DockerClient, Promise<Info | undefined>>();

function unlessUnanswered(cause: unknown): undefined {
  if (!(cause instanceof ProviderError)) throw cause;
}

/** What rules may ask of the engine. Only a rule that has come so far asks, so most plans contact no host for this. */
export class EngineFacts {
  /** `isSettled` is false if an earlier step may yet change the engine, and `isFirst` true if nothing is deleted first. */
  constructor(
    private readonly docker: DockerClient,
    private readonly situation: Readonly<{ isSettled(): boolean; isFirst: boolean }>,
  ) {}

  async info(): Promise<Info> {
    const info = this.situation.isSettled() ? await this.#read() : undefined;
    if (!info || info.BuildahVersion) throw new NotYetKnown();
    return info;
  }

  async isPodman(): Promise<boolean> {
    return !!(await this.#read())?.BuildahVersion;
  }

  async release(): Promise<number> {
    return parseInt((await this.info()).ServerVersion);
  }

  async isNoManager(): Promise<boolean> {
    return !(await this.info()).Swarm?.ControlAvailable;
  }

  /** An engine lists an old-style plugin only once it has been used, so the first object with a driver is left to Docker. */
  async lacksDriver(kind: DriverKind, name: string): Promise<boolean> {
    if (this.situation.isFirst || (await this.info()).Plugins?.[kind]?.includes(name)) return false;
    const plugins = await this.docker.call("list the plugins", (api) => api.listPlugins()).catch(unlessUnanswered);
    return !!plugins && !plugins.some(({ Name }) => [name, `${name}:latest`].includes(Name));
  }

  #read(): Promise<Info | undefined> {
    const read = (): Promise<Info> =>
      this.docker.call("read the engine's settings", (api) => api.info(), ANSWER_SECONDS);
    return remember(infos, this.docker, () => read().catch(unlessUnanswered));
  }
}

/** Ends a rule that needs what cannot be known yet. Such a rule refuses nothing. */
export class NotYetKnown extends Error {}
