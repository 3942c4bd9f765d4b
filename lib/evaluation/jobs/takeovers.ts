import { groupBy } from "@/lib/collections/maps";
import { formatAddress } from "@/lib/config/addresses/address";
import { connectProviders } from "@/lib/engine/apply/recheck";
import type { Snapshot } from "@/lib/engine/inspect";
import { decodePlan } from "@/lib/engine/plan/file";
import { recordedId } from "@/lib/engine/records";
import { closeEphemerals } from "@/lib/engine/walk/open-ephemerals";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import type { Takeovers } from "@/lib/jobs/plan";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import { takeOver } from "@/lib/providers/docker/ownership/claims";
import { isExclusive } from "@/lib/providers/docker/ownership/names";
import type { DockerProvider } from "@/lib/providers/docker/provider";
import type { DiagnosticView } from "@/lib/review/location";
import type { StateRecord } from "@/lib/state/state";

/** An error for each object at these addresses of a state that another workspace has. */
export async function refusedTakeovers(
  evaluation: Evaluation,
  snapshot: Snapshot,
  planTime: string,
  { addresses, claims }: Omit<Takeovers, "encoded">,
): Promise<DiagnosticView[]> {
  const byAddress = groupBy(snapshot.state.records.values(), ({ address }) => formatAddress(address));
  const records = [...new Set(addresses)].flatMap((address) => byAddress.get(address) ?? []);
  const providers = records.map(({ provider }) => provider);
  const environment = evaluation.environment();
  const { connections } = await connectProviders(environment, snapshot, planTime, providers);
  await closeEphemerals(environment.providers);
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

export function checkTakeovers(evaluation: Evaluation, takeovers: Takeovers): Promise<DiagnosticView[]> {
  const { priorState: state, variables, timestamp } = decodePlan(takeovers.encoded);
  return refusedTakeovers(evaluation, { state, variables }, timestamp, takeovers);
}
