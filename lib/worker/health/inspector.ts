import pLimit from "p-limit";
import { ProviderError } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { containerHealth } from "@/lib/providers/docker/health/container";
import type { ContainerEvent } from "@/lib/providers/docker/health/events";
import type { Health } from "@/lib/providers/docker/health/health";
import { readSwarm, serviceHealth, type Swarm } from "@/lib/providers/docker/health/service";
import { batches } from "@/lib/server/database/batches";
import type { Prisma, Workload } from "@/lib/server/database/generated/client";
import { findWorkloads, type Look, storeLooks, storeUnreadable } from "@/lib/server/health/following";
import type { Lease } from "@/lib/server/queue/leases";

const ANSWER_SECONDS = 10;
const CONCURRENT_READS = 4;
/** A restart by hand is over by then, and so does not show as a stop. */
const AFTER_EVENT_MS = 700;
const AFTER_FAILURE_MS = 10_000;
/** A manager has no events for the tasks on other nodes, so services are polled. */
const SERVICE_ROUNDS = 2;

type Pending = Readonly<{ dueAt: number; ranOutOfMemory: boolean }>;

/** Inspects the workloads of one host that may have changed, for as long as one connection to it lasts. */
export class Inspector {
  /** By Docker's id, with times on the monotonic clock. */
  readonly #pending = new Map<string, Pending>();
  /** The workloads whose host is not known, and is not this one. */
  readonly #elsewhere = new Set<string>();
  /** The workloads whose last inspection failed. */
  readonly #failed = new Set<string>();
  #rounds = 0;

  constructor(
    private readonly lease: Lease,
    private readonly docker: DockerClient,
    private readonly engineTime: () => number,
  ) {}

  notice({ id, action }: ContainerEvent): void {
    const { dueAt = performance.now() + AFTER_EVENT_MS, ranOutOfMemory = false } = this.#pending.get(id) ?? {};
    this.#pending.set(id, { dueAt, ranOutOfMemory: ranOutOfMemory || action === "oom" });
  }

  /** The first round inspects every workload. */
  async round(): Promise<void> {
    const noticed = new Map([...this.#pending].filter(([, { dueAt }]) => dueAt <= performance.now()));
    for (const id of noticed.keys()) this.#pending.delete(id);
    const workloads = await findWorkloads(this.lease.hostId!, this.#wanted([...noticed.keys()]));
    this.#rounds++;

    let swarm: Promise<Swarm> | undefined;
    const readOnce = (): Promise<Swarm> => (swarm ??= readSwarm(this.docker, ANSWER_SECONDS));
    const inTurn = pLimit(CONCURRENT_READS);
    const looks = workloads
      .filter(({ hostId, dockerId }) => hostId || !this.#elsewhere.has(dockerId))
      .filter(({ dockerId }) => noticed.has(dockerId) || !this.#pending.has(dockerId))
      .map((workload) =>
        inTurn(() => this.#look(workload, !!noticed.get(workload.dockerId)?.ranOutOfMemory, readOnce)),
      );
    await storeLooks(this.lease, (await Promise.all(looks)).flat());
  }

  #wanted(noticed: readonly string[]): Prisma.WorkloadWhereInput {
    // More ids than one query takes is as good as a gap.
    if (this.#rounds === 0 || [...batches(noticed)].length > 1) return {};
    const services = this.#rounds % SERVICE_ROUNDS === 0 ? [{ isService: true }] : [];
    const due = [{ outdated: true }, { hostId: null }, { dueAt: { lte: new Date() } }];
    return { OR: [...due, ...services, { dockerId: { in: [...noticed] } }] };
  }

  async #look(workload: Workload, ranOutOfMemory: boolean, swarm: () => Promise<Swarm>): Promise<Look[]> {
    const { dockerId: id, duty, health: before } = workload;
    let health: Health;
    try {
      if (workload.isService) health = serviceHealth(await swarm(), id, duty, this.engineTime());
      else {
        const info = await this.docker.find(
          "read a container",
          (api) => api.getContainer(id).inspect(),
          ANSWER_SECONDS,
        );
        health = containerHealth(info, { duty, before, ranOutOfMemory, now: this.engineTime() });
      }
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      // One container that Docker cannot inspect must not blind us to the rest. If it cannot list them either, the host fails.
      await this.docker.call("list the containers", (api) => api.listContainers({ limit: 1 }), ANSWER_SECONDS);
      if (this.#failed.has(id) && !workload.unreadable) await storeUnreadable(this.lease, workload);
      this.#failed.add(id);
      this.#pending.set(id, { dueAt: performance.now() + AFTER_FAILURE_MS, ranOutOfMemory });
      return [];
    }
    this.#failed.delete(id);
    if (!workload.hostId && health.state === "missing") return (this.#elsewhere.add(id), []);
    return [{ workload, health, settlesInMs: health.settlesAt && health.settlesAt - this.engineTime() }];
  }
}
