import { randomBytes, randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { foldRepeats, unfoldRepeats } from "@/lib/collections/repeats";
import { recordedId } from "@/lib/engine/records";
import type { Journal } from "@/lib/engine/types";
import { fail } from "@/lib/hcl/diagnostic";
import { recordFromJson, recordToJson } from "@/lib/state/encoding";
import { recordKey, type StateRecord } from "@/lib/state/state";
import { encodeValue } from "@/lib/values/encoding";
import { type Json, parseJson, stringifyJson } from "@/lib/values/json";
import { mapChildren } from "@/lib/values/parts";
import { nullOf, unknown, type Value } from "@/lib/values/value";

/** A call that may have changed something outside, with all that it takes to find out. */
export type Intent = Readonly<{
  id: string;
  action: "create" | "update" | "delete";
  /** For a create, the object as planned; otherwise as it was. */
  record: StateRecord;
  /** The provider's configuration, as an encoded value: the files may have changed by the time this is settled. */
  providerConfig: Json;
  /** For a create beside an old object: that object's id. */
  replaces?: string;
  note?: Json;
  /** When the call was about to be made, by this machine's clock. */
  at: string;
}>;

/** A journal entry is a list of these. Replaying one that has taken effect already does no harm. */
type Operation = Readonly<{ put?: Json; remove?: string; open?: Json; close?: string; note?: [string, Json] }>;

const withoutEphemeral = (value: Value): Value =>
  value.ephemeral ? nullOf(value.type) : mapChildren(value, withoutEphemeral);

/** An ephemeral `host` is unknown to a recovery. As null it would mean the default host, where every object is gone. */
export const journalledConfig = (config: Value): Json =>
  encodeValue(
    mapChildren(config, (argument) =>
      argument.ephemeral && argument.kind === "string" ? unknown(argument.type) : withoutEphemeral(argument),
    ),
  );

const opening = (intent: Intent): Operation => ({ open: { ...intent, record: recordToJson(intent.record) } });

/** The records as an apply changes them. Each change also goes to the journal, in order, many to an entry. */
export class Ledger {
  readonly records: Map<string, StateRecord>;
  readonly intents = new Map<string, Intent>();
  /** What a release needs to know after a crash. Notes last only until the state is written. */
  readonly notes = new Map<string, Json>();
  private waiting: Operation[] = [];
  private written = Promise.resolve();
  private failure?: Error;

  constructor(
    records: ReadonlyMap<string, StateRecord>,
    private journal?: Journal,
    private readonly onFailure?: () => void,
  ) {
    this.records = new Map(records);
  }

  put(record: StateRecord): void {
    this.records.set(recordKey(record), record);
    this.write({ put: recordToJson(record) });
  }

  remove(key: string): void {
    this.records.delete(key);
    this.write({ remove: key });
  }

  /** Puts a new object at its address. One that is there becomes deposed, and is returned. */
  putBeside(record: StateRecord): StateRecord | undefined {
    const old = this.records.get(recordKey(record));
    const deposed = old && this.depose(old);
    this.put(record);
    return deposed;
  }

  /** Frees an object's address, and keeps it on record to be deleted. */
  depose(record: StateRecord): StateRecord {
    const deposed = { ...record, deposed: randomBytes(4).toString("hex") };
    this.remove(recordKey(record));
    this.put(deposed);
    return deposed;
  }

  note(name: string, value: Json): void {
    this.notes.set(name, value);
    this.write({ note: [name, value] });
  }

  /** Later changes stay out of the journal. */
  async detach(): Promise<void> {
    await this.written;
    this.journal = undefined;
  }

  open(intent: Omit<Intent, "id" | "at"> & Partial<Intent>): Intent {
    const identified = { at: new Date().toISOString(), ...intent, id: intent.id ?? randomUUID() };
    this.intents.set(identified.id, identified);
    this.write(opening(identified));
    return identified;
  }

  close({ id }: Intent): void {
    if (this.intents.delete(id)) this.write({ close: id });
  }

  /** Resolves once all that went before is durable. */
  async commit(): Promise<void> {
    await this.written;
    if (!this.failure) return;
    const detail = `The apply stopped, as its progress could not be saved: ${this.failure.message}`;
    fail(undefined, "Failed to record the apply", detail);
  }

  openEntries(): string[] {
    return Array.from(this.intents.values(), (intent) => stringifyJson([opening(intent)]));
  }

  /** The records and open intents that a journal leads to. Further changes go on to `journal`. */
  static replaying(records: ReadonlyMap<string, StateRecord>, entries: readonly string[], journal?: Journal): Ledger {
    const ledger = new Ledger(records);
    for (const entry of entries) ledger.replay(entry);
    ledger.journal = journal;
    return ledger;
  }

  holds(type: string, id: string): boolean {
    return [...this.records.values()].some((record) => record.address.type === type && recordedId(record) === id);
  }

  /** A line that is not JSON is the torn end of a write that never counted as durable. */
  private replay(entry: string): void {
    let operations: Json = [];
    try {
      operations = unfoldRepeats(parseJson(entry));
    } catch (thrown) {
      if (!(thrown instanceof SyntaxError)) throw thrown;
    }
    for (const { put, remove, open, close, note } of operations as readonly Operation[]) {
      if (put) this.put(recordFromJson(put));
      if (remove) this.remove(remove);
      if (open) this.open(open as unknown as Intent);
      if (close) this.intents.delete(close);
      if (note) this.note(...note);
    }
  }

  /** What is written in one turn of the event loop, or while the entry before is on its way, makes one entry. */
  private write(operation: Operation): void {
    if (!this.journal || this.waiting.push(operation) > 1) return;
    this.written = this.written.then(() => setImmediate()).then(() => this.append());
  }

  private async append(): Promise<void> {
    const operations = this.waiting;
    this.waiting = [];
    try {
      if (!this.failure) await this.journal?.append(stringifyJson(foldRepeats(operations) as Json));
    } catch (thrown) {
      this.failure = thrown as Error;
      this.onFailure?.();
    }
  }
}
