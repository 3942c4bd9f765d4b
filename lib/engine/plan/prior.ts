import { formatAddress, type InstanceAddress } from "@/lib/config/addresses/address";
import type { Resource } from "@/lib/config/module";
import { type Connection, type Execution, schemaOf } from "@/lib/engine/execution";
import { openRecord, readObject } from "@/lib/engine/objects";
import { type FlaggedObject, objectFields, revise, shownId } from "@/lib/engine/records";
import { withAdoptionFlags, withSchemaFlags } from "@/lib/engine/schema/flags";
import { siteOf } from "@/lib/engine/walk/instance";
import type { Instance } from "@/lib/engine/walk/purpose";
import { DiagnosticError, fail } from "@/lib/hcl/diagnostic";
import { concealEchoes } from "@/lib/secrets/spread";
import { recordKey, type StateRecord } from "@/lib/state/state";
import { sameValue } from "@/lib/values/compare";
import { markConcealed, quoteUnlessConcealed, withFlags } from "@/lib/values/flags";
import { nullOf, string, type Value } from "@/lib/values/value";
import type { Action, ResourceChange } from "./changes";
import type { ImportRequest } from "./imports";
import { Readings } from "./readings";

const NO_SUCH_OBJECT = "Cannot import non-existent remote object";

const isGone = (thrown: unknown): boolean =>
  thrown instanceof DiagnosticError && thrown.diagnostics.some(({ summary }) => summary === NO_SUCH_OBJECT);

export const newRecord = ({ address, connection, schema }: Instance, held: FlaggedObject): StateRecord => ({
  address,
  provider: connection.address,
  ...objectFields(schema, held),
  tainted: false,
  createBeforeDestroy: false,
  dependencies: [],
});

/** The state that a plan is made against: the stored one, as moves, imports and refreshes revise it. */
export class PriorState {
  readonly drift: ResourceChange[] = [];

  constructor(
    private readonly execution: Execution,
    readonly records: Map<string, StateRecord>,
    /** Where each record that moved was, by its key. */
    readonly previous: ReadonlyMap<string, InstanceAddress>,
    private readonly refreshes: boolean,
    private readonly readings = new Readings(),
  ) {}

  revise(key: string, fields: Partial<StateRecord>): void {
    this.records.set(key, revise(this.records.get(key)!, fields));
  }

  /** A change that starts from the record and leaves the object as `after`, or gone. */
  changeOf(record: StateRecord, action: Action, before: Value, after = nullOf(before.type)): ResourceChange {
    const { address, deposed, provider } = record;
    const previousAddress = this.previous.get(recordKey(record));
    return { address, deposed, previousAddress, provider, action, before, after, replacePaths: [], configured: [] };
  }

  /** The object at a key, as it is now. Undefined if there is none, or it is gone. */
  async object(key: string, connection: Connection, block?: Resource): Promise<FlaggedObject | undefined> {
    const { execution } = this;
    if (!this.records.has(key)) return undefined;
    if ((this.previous.get(key) ?? this.records.get(key)!.address).type !== this.records.get(key)!.address.type)
      await this.changeType(key, connection, block);
    const record = this.records.get(key)!;
    const stored = await openRecord(execution, connection, record);
    const read = (): Promise<FlaggedObject | undefined> => readObject(execution, connection, record, stored, block);
    const step = { key, action: "refresh" } as const;
    const found = this.refreshes
      ? await this.readings.once(step, () => execution.perform(step, shownId(stored.value), read, () => undefined))
      : stored;

    const hasDrifted = !found || !sameValue(stored.value, found.value);
    const action = !found ? "delete" : hasDrifted ? "update" : "no-op";
    if ((hasDrifted || this.previous.has(key)) && !record.deposed)
      this.drift.push(this.changeOf(record, action, stored.value, found?.value));
    const schema = schemaOf(connection.provider, record.address);
    if (!found) this.records.delete(key);
    else if (hasDrifted || record.isFlat || record.schemaVersion !== (schema.version ?? 0))
      this.revise(key, objectFields(schema, found));
    else this.revise(key, { private: found.private });
    return found;
  }

  /** Undefined if the object does not exist, and `mayBeGone`. */
  async import(
    instance: Instance,
    { id, isIdConcealed: concealed, span }: ImportRequest,
    mayBeGone: boolean,
  ): Promise<FlaggedObject | undefined> {
    const { execution } = this;
    const { key, address, connection, schema, node } = instance;
    const step = { key, action: "import" } as const;
    async function find(): Promise<FlaggedObject> {
      const stub = await execution.call(
        { ...siteOf(instance, withFlags(string(id), { concealed })), step },
        (context) => connection.provider.import(address.type, id, context),
      );
      const found = await readObject(
        execution,
        connection,
        { address },
        { ...stub, value: withSchemaFlags(schema, stub.value) },
        node.resource,
      );
      return (
        found ??
        fail(
          undefined,
          NO_SUCH_OBJECT,
          `There is no ${address.type} ${quoteUnlessConcealed(`"${id}"`, [{ concealed }])} to import to ${key}.`,
        )
      );
    }
    function passOver(thrown: unknown): undefined {
      if (!mayBeGone || !isGone(thrown)) throw thrown;
      execution.report.warn(span, `${key} is made anew`, "The object that these files once imported is gone.");
    }
    const found = await this.readings.once(step, () =>
      execution.perform(
        step,
        id,
        () => find().catch(passOver),
        () => id,
      ),
    );
    if (!found) return undefined;
    // A provider may spell the id otherwise than it was given.
    const flagged = concealed ? markConcealed(concealEchoes([id])(found.value), [["id"]]) : found.value;
    const value = withAdoptionFlags(schema, flagged);
    const held = { ...found, value: withSchemaFlags(schema, value) };
    this.records.set(key, newRecord(instance, held));
    return held;
  }

  private async changeType(
    key: string,
    { provider, address: providerAddress }: Connection,
    block?: Resource,
  ): Promise<void> {
    const [{ address, ...recorded }, from] = [this.records.get(key)!, this.previous.get(key)!];
    const moved = await this.execution.call({ key, block }, async () =>
      provider.move?.(address.type, { ...recorded, type: from.type }),
    );
    const detail = `${formatAddress(from)} cannot become a ${address.type}. Remove the moved block, and it will be replaced.`;
    if (!moved) fail(undefined, "Unsupported `moved` across resource types", detail);
    this.revise(key, { ...objectFields(schemaOf(provider, address), moved), provider: providerAddress });
  }
}
