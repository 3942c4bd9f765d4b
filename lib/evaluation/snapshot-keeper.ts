import { remember } from "@/lib/collections/maps";
import type { Environment } from "@/lib/engine/environment";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { type ApplyContext, ProviderError } from "@/lib/engine/provider";
import type { Plan } from "@/lib/engine/types";
import type { UsableHost } from "@/lib/jobs/hosts";
import type { RunSnapshots, SnapshotReason, SnapshotRecorder } from "@/lib/jobs/snapshots";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import { inspectVolume, isEmpty, outlivesRemoval } from "@/lib/providers/docker/volume/contents";
import type { SnapshotKeeper } from "@/lib/providers/docker/volume/keeper";
import { causeOf, takeSnapshot } from "@/lib/providers/docker/volume/snapshots";
import { failCall } from "@/lib/providers/sdk/validation";
import { creates, deletes, textAt } from "@/lib/review/findings/detector";
import { mountsOf } from "@/lib/review/findings/mounts";
import { recordKey } from "@/lib/state/state";
import type { Evaluation } from "./evaluation";
import { registeredHostsOnly } from "./hosts";

function mounts({ provider, before, after }: ResourceChange, volume: ResourceChange): boolean {
  const all = [before, after].flatMap((container) => mountsOf("docker_container", container));
  return provider === volume.provider && all.some(({ source }) => textAt(source) === textAt(volume.before, "name"));
}

/** The volumes of the containers that a plan replaces. One that it erases gets its snapshot then. */
function volumesOfReplaced({ changes }: Plan): ResourceChange[] {
  const replaced = changes.filter((one) => one.address.type === "docker_container" && creates(one) && deletes(one));
  const staying = changes.filter(({ address, action }) => address.type === "docker_volume" && action === "no-op");
  return staying.filter((volume) => replaced.some((container) => mounts(container, volume)));
}

/** Decides which snapshots one apply takes, and which it restores. */
class RunKeeper {
  /** An undo erases only what the run made, and makes again what the run erased. */
  isUndoing = false;
  private readonly changes: ReadonlyMap<string, ResourceChange>;
  private readonly ofReplaced: readonly ResourceChange[];
  private readonly erased: Map<string, string>;
  private readonly mounted = new Map<string, Promise<unknown>>();
  private readonly givingWay = new Set<string>();

  constructor(
    plan: Plan,
    private readonly wanted: RunSnapshots,
    private readonly hosts: readonly UsableHost[],
    private readonly recorder: SnapshotRecorder,
  ) {
    this.changes = new Map(plan.changes.map((change) => [recordKey(change), change]));
    this.ofReplaced = wanted.scope === "replaced" ? volumesOfReplaced(plan) : [];
    this.erased = new Map(wanted.taken.toReversed().map(({ address, snapshotId }) => [address, snapshotId]));
  }

  on(docker: DockerClient): SnapshotKeeper {
    return {
      beforeErase: (volume, context) => this.beforeErase(docker, volume, context),
      beforeStart: (context) => this.beforeStart(docker, context),
      sourceFor: (key) => this.sourceFor(key),
      mayGiveWay: (volume) => this.mayGiveWay(volume),
    };
  }

  private async beforeErase(docker: DockerClient, volume: string, context: ApplyContext): Promise<void> {
    const { key } = context;
    const isAnonymous = /^[0-9a-f]{64}$/.test(volume);
    const givesWay = this.givingWay.delete(volume);
    if (this.wanted.scope === "none" || (this.isUndoing && !isAnonymous && !givesWay)) return;
    const found = await inspectVolume(docker, volume);
    if (!found || outlivesRemoval(found)) return;
    // Many images ask for an anonymous volume that they never write to.
    if ((isAnonymous || givesWay) && (await isEmpty(docker, volume))) return;
    if (this.isUndoing && !givesWay) {
      // A full disk must not keep the old container from coming back.
      const detail = "What the new container wrote to an anonymous volume is erased with it.";
      const warn = (): void => context.warn({ summary: "No snapshot could be taken", detail });
      return void (await this.take(docker, volume, key, "erased", context).catch(warn));
    }
    const id = await this.take(docker, volume, key, "erased", context);
    if (!this.erased.has(key)) this.erased.set(key, id);
  }

  /** Any new container that mounts such a volume waits for its snapshot: it may be the job that migrates the data. */
  private async beforeStart(docker: DockerClient, context: ApplyContext): Promise<void> {
    const container = this.changes.get(context.key);
    if (this.isUndoing || !container) return;
    for (const volume of this.ofReplaced.filter((one) => mounts(container, one))) {
      const [key, name] = [recordKey(volume), textAt(volume.before, "name")!];
      await remember(this.mounted, key, () => this.take(docker, name, key, "replaced", context));
    }
  }

  private sourceFor(key: string): string | undefined {
    if (!this.isUndoing) return this.wanted.restores.find(({ address }) => address === key)?.snapshotId;
    // A volume that only mounts a folder has kept its files. A snapshot under its key is of its successor.
    const { before } = this.changes.get(key)!;
    const hasKeptFiles = textAt(before, "driver") === "local" && !!textAt(before, "driver_opts", "device");
    return hasKeptFiles ? undefined : this.erased.get(key);
  }

  /** A volume gives way if the run filled it from a snapshot, or if it has the name of one that is to come back. */
  private mayGiveWay(volume: string): boolean {
    const { restores, scope } = this.wanted;
    const wasRestored = restores.some(({ address }) => textAt(this.changes.get(address)!.after, "name") === volume);
    const tookAName = [...this.changes.values()].some(
      (one) =>
        one.address.type === "docker_volume" && deletes(one) && !one.deposed && textAt(one.before, "name") === volume,
    );
    if (wasRestored || (tookAName && scope !== "none")) this.givingWay.add(volume);
    return this.givingWay.has(volume);
  }

  private async take(
    docker: DockerClient,
    volume: string,
    key: string,
    reason: SnapshotReason,
    context: ApplyContext,
  ): Promise<string> {
    const hostId = this.hosts.find(({ endpoint }) => endpoint.host === docker.endpoint.host)!.id;
    context.progress("Taking a snapshot");
    const id = await this.recorder.beginSnapshot({ hostId, key, reason });
    const bytes = await takeSnapshot(docker, volume, id).catch((error: unknown) => {
      if (!(error instanceof ProviderError)) throw error;
      const advice = "The volume is as it was. Make room on the host, or plan again with no snapshots.";
      return failCall("No snapshot could be taken", `${causeOf(error)}\n\n${advice}`);
    });
    await this.recorder.finishSnapshot(id, bytes);
    return id;
  }
}

/** The environment for applying a plan, or for settling its apply. */
export function keepingSnapshots(evaluation: Evaluation, plan: Plan, wanted: RunSnapshots): Environment {
  const { hosts } = evaluation.job;
  const snapshots = new RunKeeper(plan, wanted, hosts, evaluation.link.reporter);
  const environment = evaluation.environment((...call) => {
    const endpoint = registeredHostsOnly(hosts)(...call);
    return { ...endpoint, snapshots: snapshots.on(new DockerClient(endpoint)) };
  });
  return {
    ...environment,
    onEvent(event) {
      if (event.kind === "stage") snapshots.isUndoing = event.stage === "undo";
      environment.onEvent?.(event);
    },
  };
}
