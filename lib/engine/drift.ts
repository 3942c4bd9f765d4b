import type { Diagnostic } from "@/lib/hcl/diagnostic";
import { recordKey, type StateRecord } from "@/lib/state/state";
import type { Environment } from "./environment";
import { atPresent, type Snapshot, walkState } from "./inspect";
import type { ResourceChange } from "./plan/changes";
import { Prior } from "./plan/prior";
import { Session } from "./session";

/** Which of the records' objects differ from them, or are gone. Unlike a plan, it evaluates only what providers need. */
export async function findDrift(
  environment: Environment,
  { state, variables }: Snapshot,
  records: readonly StateRecord[],
): Promise<{ drift: ResourceChange[]; diagnostics: Diagnostic[] }> {
  const session = new Session(environment);
  const prior = new Prior(session, new Map(state.records), new Map(), true);
  await session.attempt(async () => {
    const walk = await walkState(session, state, atPresent(environment, variables), (graph) =>
      records.flatMap(({ provider }) => graph.get(provider) ?? []),
    );
    await session.each(records, async (record) =>
      prior.object(recordKey(record), await walk.connection(record.provider)),
    );
  });
  return { drift: prior.drift, diagnostics: session.diagnostics() };
}
