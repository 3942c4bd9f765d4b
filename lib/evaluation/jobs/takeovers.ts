import { groupBy } from "@/lib/collections/maps";
import { formatAddress } from "@/lib/config/addresses/address";
import { reconnect } from "@/lib/engine/apply/recheck";
import { decodePlan } from "@/lib/engine/plan/file";
import { recordedId } from "@/lib/engine/records";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import type { Takeovers } from "@/lib/jobs/plan";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import { takeOver } from "@/lib/providers/docker/ownership/claims";
import { isExclusive } from "@/lib/providers/docker/ownership/names";
import type { DockerProvider } from "@/lib/providers/docker/provider";
import type { DiagnosticView } from "@/lib/review/location";
import type { StateRecord } from "@/lib/state/state";

/** An error for each object that a plan imports or moves in, and that another workspace has. */
export async function checkTakeovers(
  evaluation: Evaluation,
  { encoded, addresses, claims }: Takeovers,
): Promise<DiagnosticView[]> {
  const plan = decodePlan(encoded);
  const byAddress = groupBy(plan.priorState.records.values(), ({ address }) => formatAddress(address));
  const records = [...new Set(addresses)].flatMap((address) => byAddress.get(address) ?? []);
  const providers = records.map(({ provider }) => provider);
  const { connections } = await reconnect(evaluation.environment(), plan, providers);
  const clients = evaluation.job.hosts.map(({ endpoint }) => new DockerClient(endpoint));

  async function check(record: StateRecord): Promise<DiagnosticView[]> {
    const [{ type }, id] = [record.address, recordedId(record)];
    if (!isExclusive(type) || !id) return [];
    // A state that moves in may have no configuration yet to say where its objects are.
    const host = (connections.get(record.provider)?.provider as Partial<DockerProvider> | undefined)?.host?.().address;
    try {
      for (const docker of clients)
        if (!host || docker.endpoint.host === host) await takeOver(docker, type, id, claims);
      return [];
    } catch (error) {
      return evaluation.explain(error).map((view) => ({ ...view, address: formatAddress(record.address) }));
    }
  }
  return (await Promise.all(records.map(check))).flat();
}
