import type { Environment } from "@/lib/engine/environment";
import { recordValue } from "@/lib/engine/inspect";
import type { State, StateRecord } from "@/lib/state/state";
import type { Value } from "@/lib/values/value";

export type OpenRecord = Readonly<{ record: StateRecord; value: Value }>;

export const openRecords = ({ providers }: Environment, state: State): Promise<OpenRecord[]> =>
  Promise.all(
    Array.from(state.records.values(), async (record) => ({ record, value: await recordValue(providers, record) })),
  );
