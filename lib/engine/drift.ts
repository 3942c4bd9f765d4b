import { providerNode } from "@/lib/config/graph/nodes";
import type { Diagnostic } from "@/lib/hcl/diagnostic";
import { recordKey, type StateRecord } from "@/lib/state/state";
import type { Environment } from "./environment";
import { Execution } from "./execution";
import { atPresent, type Snapshot, walkState } from "./inspect";
import type { ResourceChange } from "./plan/changes";
import { PriorState } from "./plan/prior";
import { closeEphemerals } from "./walk/open-ephemerals";

/** Which of the records' objects differ from them, or are gone. Unlike a plan, it evaluates only what providers need. */
export async function findDrift(
  environment: Environment,
  { state, variables }: Snapshot,
  records: readonly StateRecord[],
): Promise<{ drift: ResourceChange[]; diagnostics: Diagnostic[] }> {
  const execution = new Execution(environment);
  const prior = new PriorState(execution, new Map(state.records), new Map(), true);
  await execution.attempt(async () => {
    const walk = await walkState(execution, state, atPresent(environment, variables), (graph) =>
      records.flatMap(({ provider }) => providerNode(graph, provider) ?? []),
    );
    await execution.each(records, async (record) =>
      prior.object(recordKey(record), await walk.connection(record.provider)),
    );
  });
  await closeEphemerals(environment.providers);
  return { drift: prior.drift, diagnostics: execution.diagnostics() };
}
