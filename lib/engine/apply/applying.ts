import { setTimeout as sleep } from "node:timers/promises";
import type { GraphNode } from "@/lib/config/graph/nodes";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { type CallContext, type Change, FailedChange, NameTaken, type Stored, Unanswered } from "@/lib/engine/provider";
import { objectFields, recordedId } from "@/lib/engine/records";
import type { Intent, Ledger } from "@/lib/engine/recovery/ledger";
import { earlierCreates, recordLeftover } from "@/lib/engine/recovery/leftovers";
import { findCreated, reread, unfinished, unrecorded, UNTRACEABLE } from "@/lib/engine/recovery/settle";
import { type Connection, schemaOf, type Session, type Site } from "@/lib/engine/session";
import type { Walk } from "@/lib/engine/walk/walk";
import { recordKey, type StateRecord } from "@/lib/state/state";
import { encodeValue } from "@/lib/values/encoding";
import { mapChildren, nullOf, type Value } from "@/lib/values/value";

/** An apply under way. The maps and sets are by the `recordKey` that a change has in the plan. */
export type Applying = Readonly<{
  session: Session;
  walk: Walk;
  ledger: Ledger;
  changes: ReadonlyMap<string, ResourceChange>;
  createdFirst: ReadonlySet<GraphNode>;
  runId?: string;
  /** What dead applies left open. */
  earlier: readonly Intent[];
  beforeStep?(change: ResourceChange): Promise<void>;
  /** The creates, updates and reads that have succeeded. */
  done: Set<string>;
  /** The old object of each replacement that has made its new one first. */
  deposed: Map<string, StateRecord>;
}>;

const LATE_CREATE_MS = 2000;

const withoutEphemeral = (value: Value): Value =>
  value.ephemeral ? nullOf(value.type) : mapChildren(value, withoutEphemeral);

/** Records a new object, deposing the old one if that is still there. */
export function putCreated({ ledger, deposed }: Applying, record: StateRecord): void {
  const old = ledger.putBeside(record);
  if (old) deposed.set(recordKey(record), old);
}

type Call = Readonly<{
  connection: Connection;
  site: Site & Readonly<{ key: string }>;
  change: Change;
  releaseSlot(): void;
  /** For a create, the object as planned; otherwise as it is on record. */
  record(): StateRecord;
  /** Puts the outcome on record. `isNew` is false once `identify` has made room for the object. */
  finish(result: Stored | undefined, isNew: boolean): void;
}>;

/**
 * Has the provider change one object. The intent is durable before the call, and whatever happens, the ledger ends up
 * with what exists or with the intent still open. A built-in provider that cannot settle changes nothing outside, and needs none.
 */
export async function applyChange(
  applying: Applying,
  { connection, site, change, releaseSlot, record, finish }: Call,
): Promise<void> {
  const { session, ledger } = applying;
  const key = site.key;
  const action = !change.prior ? "create" : change.planned ? "update" : "delete";
  let intent: Intent | undefined;
  let isIdentified = false;
  let isUnanswered = false;
  let failed: FailedChange | undefined;

  async function intend(note?: Intent["note"]): Promise<void> {
    const old = action === "create" ? ledger.records.get(key) : undefined;
    const providerConfig = note === UNTRACEABLE ? null : encodeValue(withoutEphemeral(connection.config));
    intent = ledger.open({
      id: intent?.id,
      action,
      record: record(),
      providerConfig,
      replaces: old && recordedId(old),
      note,
    });
    await ledger.commit();
  }
  function identify(id: string): void {
    if (action !== "create") return;
    if (isIdentified) ledger.put(unfinished(record(), id));
    else putCreated(applying, unfinished(record(), id));
    isIdentified = true;
    if (intent) ledger.close(intent);
  }
  async function makeWay(id: string): Promise<boolean> {
    const leftover = await recordLeftover(applying, connection, key, id);
    if (!leftover) return false;
    const step = { key: recordKey(leftover.record), action: "delete" } as const;
    session.emit({ kind: "started", step, id });
    await applyChange(applying, {
      connection,
      site: { ...site, key: step.key },
      change: leftover.change,
      releaseSlot() {},
      record: () => leftover.record,
      finish: () => ledger.remove(step.key),
    });
    session.emit({ kind: "done", step });
    return true;
  }
  async function call(context: CallContext, mayRetry: boolean): Promise<Stored | undefined> {
    const extras = { releaseSlot, intend, makeWay, identify: (id: string) => (identify(id), ledger.commit()) };
    try {
      return await connection.provider.applyChange(change, { ...context, ...extras });
    } catch (thrown) {
      isUnanswered = thrown instanceof Unanswered;
      if (thrown instanceof FailedChange) failed = thrown;
      if (!(thrown instanceof NameTaken) || isIdentified) throw thrown;
      await intend();
      // Docker reserves a name before it shows the object, so a dead apply's create may be just ending.
      if (!mayRetry || earlierCreates(applying, key).length === 0) throw thrown;
      await sleep(LATE_CREATE_MS);
      return call(context, false);
    }
  }
  /** An object that a failed create left behind is tainted. */
  function keep(left: Stored): void {
    const schema = schemaOf(connection.provider, record().address);
    const value = session.restoreFlags(connection, schema, left.value, ...(site.values ?? []));
    const kept = { ...record(), ...objectFields(schema, { ...left, value }) };
    if (action === "create") putCreated(applying, { ...kept, tainted: true });
    else ledger.put(kept);
  }
  async function recover(): Promise<void> {
    if (failed) {
      if (failed.left) keep(failed.left);
      return intent && ledger.close(intent);
    }
    if (intent?.note === UNTRACEABLE) return session.report.add([{ severity: "error", ...unrecorded(key) }]);
    const id =
      intent && action === "create" && !isIdentified ? await findCreated(session, connection, intent) : undefined;
    if (id !== undefined) identify(id);
    // A call whose connection dropped goes on without us.
    const mayYetFinish = isUnanswered && !isIdentified;
    if (action !== "create" || isIdentified) await reread(session, ledger, connection, ledger.records.get(key)!);
    const old = applying.deposed.get(key);
    if (old && !ledger.records.has(key)) {
      ledger.remove(recordKey(old));
      ledger.put({ ...old, deposed: undefined });
    }
    if (intent && !mayYetFinish) ledger.close(intent);
  }

  if (connection.provider.settle) await intend();
  // The next refresh shows what became of a plugin's update or delete, and has the credentials of its day.
  else if (connection.provider.isPlugin && action === "create") await intend(UNTRACEABLE);
  try {
    const result = await session.call(site, (context) => call(context, true));
    finish(result, action === "create" && !isIdentified);
    if (intent) ledger.close(intent);
  } catch (thrown) {
    // If the provider cannot be asked either, the intent stays open for `settle`.
    await recover().catch(() => undefined);
    throw thrown;
  }
}
