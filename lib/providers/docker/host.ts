import type Dockerode from "dockerode";
import pLimit from "p-limit";
import { remember } from "@/lib/collections/maps";
import { Unanswered } from "@/lib/engine/provider";
import type { DockerClient, Failure } from "./connection/client";
import { digestsAt } from "./container/upload";
import { systemDf } from "./health/disk";
import { offeredDigest } from "./image/lookup";
import { inspectImage } from "./image/pull";
import { containerIn, sharedContainers } from "./links/names";
import { ofSwarm, whoseAt } from "./ownership/locate";
import type { ExclusiveType } from "./ownership/names";
import { ownableContainer, stranger, whose } from "./ownership/whose";
import type { OwnLogin } from "./registry/logins";
import { isHelper } from "./volume/reserved";

const SLOW_ANSWER_SECONDS = 15;
const CONCURRENT_READS = 10;

export type HostPort = Readonly<{ ip: string; port: number; protocol: string }>;
export type HostPath = Readonly<{ path: string; readOnly: boolean }>;

export type HostObject = Readonly<{
  id: string;
  name: string;
  /** The other workspace that has it. A message then says nothing else of it. */
  stranger?: string;
  serviceId?: string;
  /** The ports that the object holds now. A stopped container has none. */
  ports?: readonly HostPort[];
  /** Likewise. */
  networkIds?: readonly string[];
  isRunning?: boolean;
  /** The id of the container whose network it shares. */
  gateway?: string;
  /** For a service, the ids of its configs and secrets. */
  fileIds?: readonly string[];
  volumes?: readonly Readonly<{ name: string; target: string }>[];
}>;

const unlessNoSwarm = (cause: Failure): never[] => {
  if (cause.statusCode !== 503) throw cause;
  return [];
};

type Targets = readonly Readonly<{ Target: string }>[];
type ServiceSpec = Readonly<{
  Networks?: Targets;
  TaskTemplate?: {
    Networks?: Targets;
    ContainerSpec?: { Configs?: { ConfigID: string }[]; Secrets?: { SecretID: string }[] };
  };
}>;

function heldByService({ Networks, TaskTemplate: task }: ServiceSpec = {}): Pick<HostObject, "networkIds" | "fileIds"> {
  const { Configs = [], Secrets = [] } = task?.ContainerSpec ?? {};
  return {
    networkIds: (task?.Networks ?? Networks ?? []).map(({ Target }) => Target),
    fileIds: [...Configs.map(({ ConfigID }) => ConfigID), ...Secrets.map(({ SecretID }) => SecretID)],
  };
}

const listings = {
  docker_container: async (api) =>
    (await api.listContainers({ all: true }))
      .filter((one) => !isHelper(one))
      .map(({ Ports, Mounts, NetworkSettings, ...container }) => ({
        ...ownableContainer(container),
        ports: (Ports ?? []).flatMap(({ IP, PublicPort, Type }) =>
          PublicPort ? { ip: IP, port: PublicPort, protocol: Type } : [],
        ),
        // Podman gives no endpoint an id.
        networkIds: Object.values(NetworkSettings?.Networks ?? {}).flatMap(({ EndpointID, IPAddress, NetworkID }) =>
          EndpointID || IPAddress ? NetworkID : [],
        ),
        isRunning: container.State === "running",
        gateway: containerIn(container.HostConfig?.NetworkMode),
        volumes: (Mounts ?? []).flatMap(({ Name, Destination }) => (Name ? { name: Name, target: Destination } : [])),
      })),
  docker_network: async (api) => (await api.listNetworks()).map(({ Id, Name }) => ({ id: Id, name: Name })),
  docker_volume: async (api) => ((await api.listVolumes()).Volumes ?? []).map(({ Name }) => ({ id: Name, name: Name })),
  docker_service: async (api) =>
    (await api.listServices().catch(unlessNoSwarm)).map((service) => ({
      ...ofSwarm(service),
      ...heldByService(service.Spec as ServiceSpec),
      ports: (service.Endpoint?.Ports ?? []).flatMap(({ PublishedPort, Protocol = "tcp", PublishMode }) =>
        PublishedPort && PublishMode !== "host" ? { ip: "0.0.0.0", port: PublishedPort, protocol: Protocol } : [],
      ),
    })),
  docker_config: async (api) => (await api.listConfigs().catch(unlessNoSwarm)).map(ofSwarm),
  docker_secret: async (api) => (await api.listSecrets().catch(unlessNoSwarm)).map(ofSwarm),
} satisfies Record<ExclusiveType, (api: Dockerode) => Promise<HostObject[]>>;

/** What a review may ask of an engine. It changes nothing, and lists each kind of object once. Questions fail with a ProviderError. */
export class Host {
  readonly #lists = new Map<ExclusiveType, Promise<readonly HostObject[]>>();
  readonly #shared = new Map<string, Promise<string[]>>();
  readonly #inTurn = pLimit(CONCURRENT_READS);
  /** The latest read of a file that got no answer. */
  #silence?: Unanswered;
  #sizes?: Promise<ReadonlyMap<string, number>>;

  constructor(private readonly docker: DockerClient) {}

  get address(): string {
    return this.docker.endpoint.host;
  }

  objects(type: ExclusiveType): Promise<readonly HostObject[]> {
    if (!this.#lists.has(type)) this.#lists.set(type, this.#list(type));
    return this.#lists.get(type)!;
  }

  async #list(type: ExclusiveType): Promise<HostObject[]> {
    const objects = await this.docker.call<HostObject[]>("list what is on the host", listings[type]);
    return Promise.all(
      objects.map(async (object) => ({ ...object, stranger: stranger(await whose(this.docker, { ...object, type })) })),
    );
  }

  /** The ids of all containers whose namespaces this one shares. A listing tells only of the network's. */
  sharedBy(id: string): Promise<string[]> {
    return remember(this.#shared, id, async () => {
      const found = await this.#inTurn(() =>
        this.docker.find("read a container", (api) => api.getContainer(id).inspect()),
      );
      return found ? sharedContainers(found) : [];
    });
  }

  /** The other workspace that has what a name or an id stands for. */
  async strangerAt(type: ExclusiveType, reference: string): Promise<string | undefined> {
    return stranger(await whoseAt(this.docker, type, reference));
  }

  /** Whether other workspaces may have objects here. */
  get isShared(): boolean {
    return this.docker.endpoint.register !== undefined;
  }

  /** In bytes, for the volumes that Docker can measure. */
  volumeSizes(): Promise<ReadonlyMap<string, number>> {
    async function measure(api: Dockerode): Promise<Map<string, number>> {
      const volumes = (await systemDf(api)).Volumes ?? [];
      return new Map(
        volumes.flatMap(({ Name, UsageData }) => (UsageData && UsageData.Size >= 0 ? [[Name, UsageData.Size]] : [])),
      );
    }
    return (this.#sizes ??= this.docker.call("measure the volumes", measure, SLOW_ANSWER_SECONDS));
  }

  /** The host's own files that come with mounting a volume, or all the volumes of a container. */
  async pathsBehind(type: "docker_volume" | "docker_container", name: string): Promise<HostPath[]> {
    if (type === "docker_volume") {
      const path = (await this.docker.find("read a volume", (api) => api.getVolume(name).inspect()))?.Options?.device;
      return path ? [{ path, readOnly: false }] : [];
    }
    const found = await this.docker.find("read a container", (api) => api.getContainer(name).inspect());
    const paths = (found?.Mounts ?? []).map(async ({ Name, Source, RW }) =>
      (Name ? await this.pathsBehind("docker_volume", Name) : [{ path: Source }]).map(({ path }) => ({
        path,
        readOnly: !RW,
      })),
    );
    return (await Promise.all(paths)).flat();
  }

  /** As the function of that name. No answer is kept, as a container may write at any time. */
  digestsAt(id: string, path: string): Promise<string[] | undefined> {
    const earlier = this.#silence;
    return this.#inTurn(async () => {
      // Each read in the queue would wait as long for a host that has gone silent.
      if (this.#silence !== earlier) throw this.#silence;
      return digestsAt(this.docker, id, path).catch((thrown: unknown) => {
        if (thrown instanceof Unanswered) this.#silence = thrown;
        throw thrown;
      });
    });
  }

  async hasImage(name: string): Promise<boolean> {
    return (await inspectImage(this.docker, name)) !== undefined;
  }

  async canPull(name: string, login?: OwnLogin): Promise<boolean> {
    return (await offeredDigest(this.docker, name, login)) !== undefined;
  }
}
