import type { Connection, Execution } from "@/lib/engine/execution";
import { openRecord } from "@/lib/engine/objects";
import { forProvider } from "@/lib/engine/plan/diff";
import type { CallContext, ReleaseCalls, Stored } from "@/lib/engine/provider";
import type { FlaggedObject } from "@/lib/engine/records";
import { recordKey, type StateRecord } from "@/lib/state/state";

/** An object on record, with the provider that reaches it. */
export type Held = Readonly<{ record: StateRecord; connection: Connection; object: FlaggedObject }>;

export const hold = async (execution: Execution, connection: Connection, record: StateRecord): Promise<Held> => ({
  record,
  connection,
  object: await openRecord(execution, connection, record),
});

/** Makes one of a provider's release calls about an object. */
export const askAbout = <Result>(
  execution: Execution,
  { record, connection, object }: Held,
  call: (calls: ReleaseCalls, type: string, stored: Stored, context: CallContext) => Promise<Result>,
): Promise<Result> =>
  execution.call({ key: recordKey(record), values: [object.value] }, (context) =>
    call(connection.provider.release!, record.address.type, forProvider(object), context),
  );
