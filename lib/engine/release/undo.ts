import { groupBy } from "@/lib/collections/maps";
import { deleteRecord } from "@/lib/engine/apply/delete";
import type { Environment } from "@/lib/engine/environment";
import type { Execution } from "@/lib/engine/execution";
import type { Snapshot } from "@/lib/engine/inspect";
import { forProvider } from "@/lib/engine/plan/diff";
import { recordedId } from "@/lib/engine/records";
import type { Diagnostic } from "@/lib/hcl/diagnostic";
import { recordKey, type State, type StateRecord } from "@/lib/state/state";
import { parseJson, stringifyJson } from "@/lib/values/json";
import { changingWith } from "./finish";
import type { ReleaseNotes, Reversal, UndoCause } from "./notes";
import { askAbout, type Held, hold } from "./objects";
import { despiteOutages } from "./outage";
import { bringBack, discardUnfinished, restoreObject } from "./restore";
import { inUndoOrder } from "./undo-order";
import { outputsAfterUndo } from "./undo-outputs";
import { describeUndo, reportUndo, type Tried, type UndoReport } from "./undo-report";
import { WAS_THERE } from "./was-there";
import { watch } from "./watch";

/** The old objects have proved themselves already, and someone is waiting to hear that they are back. */
const LONGEST_WATCH_MS = 10_000;

/** An id of this length, as Docker's are, is part of no other text by chance. */
const UNMISTAKABLE_ID = 25;

const addressKey = ({ address }: StateRecord): string => recordKey({ address });

/**
 * One try at taking a run back. It goes by the ledger and the host as they are, not by which steps were made, so it can
 * follow a crash at any point, its own included.
 */
class Undoing {
  readonly tried: Tried;
  private readonly reversals: ReadonlyMap<string, Reversal>;
  /** By the names that they are used under: the keys of the objects that hold data and could not be put back. */
  private readonly lacking = new Map<string, string>();

  constructor(
    private readonly execution: Execution,
    private readonly notes: ReleaseNotes,
    /** An object that an earlier try removed is not seen again. */
    left: Tried["left"],
  ) {
    this.tried = { kept: new Map(), left, failed: new Set(), wellness: new Map(), runs: new Map() };
    const reversible = notes.get("release")!.reversals.filter(({ isFinal }) => !isFinal);
    this.reversals = new Map(reversible.map((reversal) => [reversal.key, reversal]));
  }

  /** As in an apply, what is in nothing's way goes last: an object that was updated may be using it until then. */
  async run(): Promise<void> {
    const old = await this.holdOld();
    const held = new Set([...this.notes.ledger.records.values()].filter((one) => !this.isNew(one)).map(addressKey));
    const gone = groupBy(
      old.filter(({ record }) => !held.has(addressKey(record))),
      ({ record }) => record.address.type,
    );
    const goesLast = ({ record: { address }, connection, object }: Held): boolean =>
      connection.provider.release!.retires(
        address.type,
        object.value,
        gone.get(address.type)?.map((one) => one.object.value) ?? [],
      ) === "last";
    const made = await this.holdNew();
    const last = new Set(made.filter(goesLast).map(({ record }) => addressKey(record)));

    for (const { record, connection, object } of old)
      connection.provider.release!.expectRestore?.(record.address.type, object.value);
    await this.remove(made.filter(({ record }) => !last.has(addressKey(record))));
    await this.restore(old, last);
    await this.remove((await this.holdNew()).filter(({ record }) => last.has(addressKey(record))));
    this.tried.isThrough = true;
    await this.watchOld(old);
  }

  private isNew(record: StateRecord): boolean {
    const reversal = this.reversals.get(addressKey(record));
    return !!reversal && !reversal.isUpdate && record.writtenBy === this.notes.get("release")!.runId;
  }

  private async hold(side: "old" | "new", record: StateRecord): Promise<Held> {
    return hold(this.execution, await this.notes.connect(this.execution, side, record), record);
  }

  private async noting(key: string, { record, connection, object }: Held, work: () => Promise<void>): Promise<void> {
    if (await this.execution.attempt(work)) return;
    this.tried.failed.add(key);
    const [{ type }, { provider }] = [record.address, connection];
    if (!provider.isMadeWhole?.(type) || record.deposed) return;
    for (const { name } of provider.links?.offers(type, object.value) ?? []) this.lacking.set(name, key);
  }

  private holdNew(): Promise<Held[]> {
    const made = [...this.notes.ledger.records.values()].filter((record) => this.isNew(record));
    return Promise.all(made.map((record) => this.hold("new", record)));
  }

  private holdOld(): Promise<Held[]> {
    const old = [...this.reversals.values()].flatMap(({ before }) =>
      before?.address.mode === "managed" ? before : [],
    );
    return Promise.all(old.map((record) => this.hold("old", record)));
  }

  /** The apply's own connection remembers what it overwrote. */
  private async takeBack(key: string, made: Held): Promise<void> {
    const { execution, notes } = this;
    const { before } = this.reversals.get(key)!;
    const old = before && forProvider((await this.hold("old", before)).object);
    const connection = notes.liveConnection("new", made.record) ?? made.connection;
    const left = await askAbout(execution, { ...made, connection }, (calls, type, object, context) =>
      calls.takeBack(type, object, old, context),
    );
    if (left) this.tried.left.set(key, execution.secrets.scrub([made.object.value], { left }).left);
  }

  private async remove(objects: readonly Held[]): Promise<void> {
    const { execution, notes } = this;
    await inUndoOrder(execution, objects, "users first", (held) => {
      const key = addressKey(held.record);
      return this.noting(key, held, async () => {
        const why = await askAbout(execution, held, (calls, ...call) => calls.whyKept(...call));
        if (!why) {
          await this.takeBack(key, held);
          return deleteRecord(changingWith(execution, notes), held, { key, action: "remove" });
        }
        if (why === WAS_THERE) notes.ledger.remove(recordKey(held.record));
        if (why !== WAS_THERE || !this.reversals.get(key)!.before) this.tried.kept.set(key, why);
      });
    });
  }

  /** An old record, with the ids that remade objects have now in place of their old ones. */
  private renumbered(record: StateRecord): StateRecord {
    const text = stringifyJson(record.attributes);
    const next = renumber(this.notes, text);
    return next === text ? record : { ...record, attributes: parseJson(next) };
  }

  /** Gives an old object its key back. False if a new one that has its place stays. */
  private async reinstate(
    reversal: Reversal,
    there: readonly StateRecord[],
    last: ReadonlySet<string>,
  ): Promise<boolean> {
    const { execution, notes } = this;
    const [{ key }, before] = [reversal, this.renumbered(reversal.before!)];
    const current = notes.ledger.records.get(key);
    const deposed = there.find((one) => one.deposed && !this.isNew(one) && recordedId(one) === recordedId(before));
    const isTaken = current !== undefined && this.isNew(current);
    if (isTaken && !last.has(key)) {
      if (deposed && this.tried.kept.has(key))
        await deleteRecord(changingWith(execution, notes), await this.hold("old", deposed), { key, action: "remove" });
      return false;
    }
    if (deposed) notes.ledger.remove(recordKey(deposed));
    if (isTaken) notes.ledger.putBeside(before);
    else notes.ledger.put(before);
    return true;
  }

  private async restore(objects: readonly Held[], last: ReadonlySet<string>): Promise<void> {
    const { execution, notes } = this;
    const byAddress = groupBy(notes.ledger.records.values(), addressKey);
    await inUndoOrder(execution, objects, "needs first", (old) => {
      const { record, connection, object } = old;
      const reversal = this.reversals.get(recordKey(record))!;
      const uses = connection.provider.links?.uses(record.address.type, object.value) ?? [];
      const [lacking] = uses.flatMap(({ name }) => this.lacking.get(name) ?? []);
      return this.noting(reversal.key, old, async () => {
        await discardUnfinished(changingWith(execution, notes), notes, old);
        if (!(await this.reinstate(reversal, byAddress.get(addressKey(record)) ?? [], last))) return;
        const held = await this.hold("old", notes.ledger.records.get(reversal.key)!);
        await bringBack(changingWith(execution, notes), notes, reversal, held, lacking);
      });
    });
  }

  /** A record that was read after its container had died no longer says that it is to run, so the one from before counts. */
  private async watchOld(old: readonly Held[]): Promise<void> {
    const { execution, notes } = this;
    const serves = ({ record, connection, object }: Held): boolean =>
      connection.provider.release!.serves(record.address.type, object.value);
    const served = new Set(old.filter(serves).map(({ record }) => recordKey(record)));
    const records = [...this.reversals.values()].flatMap(({ key, was }) => {
      const [record, ran] = [notes.ledger.records.get(key), was === "well" || was === "failing"];
      if (ran && !record) this.tried.runs.set(key, "none");
      // A new object that could not be removed may still run.
      return record && (ran || (this.isNew(record) && this.tried.failed.has(key))) ? record : [];
    });
    const held = await Promise.all(records.map((record) => this.hold(this.isNew(record) ? "new" : "old", record)));
    const found = await watch(execution, {
      objects: held.filter((one) => serves(one) || served.has(recordKey(one.record))),
      milliseconds: Math.min(notes.get("release")!.milliseconds, LONGEST_WATCH_MS),
      isFatal: () => false,
      revive: (one) => restoreObject(changingWith(execution, notes), one, true),
      isCalledOff: () => false,
    });
    for (const [{ record, object }, wellness] of found) {
      const key = recordKey(record);
      // What Swarm says of a task may quote the service.
      const { reason } = execution.secrets.scrub([object.value], { reason: wellness.reason ?? "" });
      this.tried.wellness.set(key, { ...wellness, reason: reason || undefined });
      const isDown = ["ended", "missing"].includes(wellness.condition.status);
      const isNew = this.isNew(record) || (this.reversals.get(key)!.isUpdate && this.tried.failed.has(key));
      this.tried.runs.set(key, isDown ? "none" : isNew ? "new" : "old");
    }
  }
}

/** Text with the new id of each remade object in place of its old one. */
const renumber = (notes: ReleaseNotes, text: string): string =>
  notes
    .remade()
    .reduce((result, [old, id]) => (old.length < UNMISTAKABLE_ID ? result : result.replaceAll(old, id)), text);

/** What was read, moved, imported and forgotten goes back too, as the configuration that is in force knows nothing of it. */
function undoStateEdits({ ledger }: ReleaseNotes, reversals: readonly Reversal[]): void {
  for (const { key, before, isFinal } of reversals) {
    if (before && (isFinal || before.address.mode === "data")) ledger.put(before);
    else if (ledger.records.get(key)?.address.mode === "data") ledger.remove(key);
  }
  const edited = reversals.filter(({ movedFrom, isImported }) => movedFrom || isImported);
  const records = edited.map(({ key }) => ledger.records.get(key));
  for (const { key } of edited) ledger.remove(key);
  for (const [at, { movedFrom }] of edited.entries())
    if (movedFrom && records[at]) ledger.putBeside({ ...records[at], address: movedFrom });
}

/**
 * Takes back a whole run, as far as can be done, and says what came of it. The ledger is true afterwards, either way.
 * `start` has the state from before the run.
 */
export async function undo(
  environment: Environment,
  notes: ReleaseNotes,
  cause: UndoCause,
  start: Snapshot,
): Promise<{ report: UndoReport; outputs: State["outputs"]; diagnostics: Diagnostic[] }> {
  notes.set("undo", cause);
  environment.onEvent?.({ kind: "stage", stage: "undo" });
  let undoing!: Undoing;
  const left: Tried["left"] = new Map();
  const problems = await despiteOutages(environment, async (execution) => {
    undoing = new Undoing(execution, notes, left);
    await notes.ledger.commit();
    await undoing.run();
  });
  const report = reportUndo(notes, undoing.tried, problems);
  const outputs = await outputsAfterUndo(environment, notes, start);
  // This is not journalled: another try after a crash must find each record at the plan's key.
  await notes.ledger.detach();
  undoStateEdits(notes, notes.get("release")!.reversals);
  return { report, outputs, diagnostics: [...problems, describeUndo(report)] };
}
