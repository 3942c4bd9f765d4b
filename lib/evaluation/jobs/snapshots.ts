import { reconnect } from "@/lib/engine/apply/recheck";
import { decodePlan } from "@/lib/engine/plan/file";
import { closeEphemerals } from "@/lib/engine/walk/open-ephemerals";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import { fromHost } from "@/lib/evaluation/hosts";
import type { FromHost } from "@/lib/jobs/hosts";
import type { Restore } from "@/lib/jobs/snapshots";
import type { DockerEndpoint } from "@/lib/providers/docker/connection/access";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import { Host } from "@/lib/providers/docker/host";
import type { DockerProvider } from "@/lib/providers/docker/provider";
import { inspectVolume } from "@/lib/providers/docker/volume/contents";
import { snapshotVolume } from "@/lib/providers/docker/volume/reserved";
import { removeSnapshot, takeSnapshot } from "@/lib/providers/docker/volume/snapshots";
import { creates, deletes, textAt } from "@/lib/review/findings/detector";
import type { DiagnosticView } from "@/lib/review/location";
import { recordKey } from "@/lib/state/state";

/** A volume's name may be secret, and no plan is at hand to say. */
async function aboutVolume<Found>(name: string, work: () => Promise<Found>): Promise<FromHost<Found>> {
  const answer = await fromHost(work);
  return "failure" in answer ? { failure: answer.failure.replaceAll(name, "…") } : answer;
}

export const measureVolume = (endpoint: DockerEndpoint, name: string): Promise<FromHost<number | null>> =>
  aboutVolume(name, async () => (await new Host(new DockerClient(endpoint)).volumeSizes()).get(name) ?? null);

export const snapshot = (endpoint: DockerEndpoint, name: string, id: string): Promise<FromHost<number>> =>
  aboutVolume(name, async () => {
    const docker = new DockerClient(endpoint);
    // An earlier attempt may have been cut off.
    await removeSnapshot(docker, id);
    return takeSnapshot(docker, name, id);
  });

export const discardSnapshot = (endpoint: DockerEndpoint, id: string): Promise<FromHost<void>> =>
  fromHost(() => removeSnapshot(new DockerClient(endpoint), id));

/** An error for each snapshot that a plan would not restore. Asked again before its apply stops anything. */
export async function checkRestores(
  evaluation: Evaluation,
  encoded: Buffer,
  restores: readonly Restore[],
): Promise<DiagnosticView[]> {
  const plan = decodePlan(encoded);
  const { connections } = await reconnect(evaluation.environment(), plan);
  await closeEphemerals();

  async function whyNot({ snapshotId, address }: Restore): Promise<string | undefined> {
    const change = plan.changes.find((one) => recordKey(one) === address);
    if (!change || change.address.type !== "docker_volume" || !creates(change))
      return `These files declare no volume at ${address}. Name one that they declare, or revert to a version that has it.`;
    if (textAt(change.after, "driver_opts", "device"))
      return `${address} only mounts a device or a folder, which Plandock does not empty. Restore into another volume.`;
    const host = (connections.get(change.provider)?.provider as Partial<DockerProvider> | undefined)?.host?.();
    if (!host) return `The host of ${address} is not known until the apply. Apply these files first.`;
    const docker = new DockerClient(
      evaluation.job.hosts.find(({ endpoint }) => endpoint.host === host.address)!.endpoint,
    );
    if (!(await inspectVolume(docker, snapshotVolume(snapshotId))))
      return `The host of ${address} does not have this snapshot. It was taken on another host, or has been removed by hand.`;
    const name = textAt(change.after, "name");
    const isOwn = deletes(change) && textAt(change.before, "name") === name;
    if (name && !isOwn && (await inspectVolume(docker, name)))
      return `The host has a volume with the name of ${address}, which that address does not manage yet. Apply these files first.`;
  }

  const errors: DiagnosticView[] = [];
  for (const restore of restores) {
    const answer = await fromHost(() => whyNot(restore));
    const detail = "found" in answer ? answer.found : `The host of ${restore.address} could not be asked for it.`;
    if (detail) errors.push({ severity: "error", summary: "The snapshot cannot be restored", detail });
  }
  return errors;
}
