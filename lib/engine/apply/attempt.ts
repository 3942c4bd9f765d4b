import { type CallSite, type Connection, schemaOf } from "@/lib/engine/execution";
import { FailedChange, type Stored, Unanswered } from "@/lib/engine/provider";
import { objectFields, recordedId } from "@/lib/engine/records";
import { type Intent, journalledConfig } from "@/lib/engine/recovery/ledger";
import { findCreated, reread, unfinished, unrecorded, UNTRACEABLE } from "@/lib/engine/recovery/outcomes";
import { recordKey, type StateRecord } from "@/lib/state/state";
import { type Changing, putCreated } from "./applying";

/** The object that one provider call is to change. */
export type Target = Readonly<{
  connection: Connection;
  site: CallSite & Readonly<{ key: string }>;
  /** For a create, the object as planned; otherwise as it is on record. */
  record(): StateRecord;
}>;

/** Keeps the ledger true through one provider call: it ends up with what exists, or with the call's intent still open. */
export class Attempt {
  private intent?: Intent;
  /** The new object is on record already, as tainted. */
  isIdentified = false;

  constructor(
    private readonly applying: Changing,
    private readonly target: Target,
    private readonly action: Intent["action"],
  ) {}

  /** A built-in provider that cannot settle changes nothing outside, and needs no intent. */
  async begin(): Promise<void> {
    const { provider } = this.target.connection;
    if (provider.settle) await this.intend();
    // The next refresh shows what became of a plugin's update or delete, and has the credentials of its day.
    else if (provider.isPlugin && this.action === "create") await this.intend(UNTRACEABLE);
  }

  /** Resolves once the intent is durable. A later call replaces its note. */
  async intend(note?: Intent["note"]): Promise<void> {
    const { ledger } = this.applying;
    const { connection, site, record } = this.target;
    const old = this.action === "create" ? ledger.records.get(site.key) : undefined;
    this.intent = ledger.open({
      id: this.intent?.id,
      action: this.action,
      record: record(),
      providerConfig: note === UNTRACEABLE ? null : journalledConfig(connection.config),
      replaces: old && recordedId(old),
      note,
    });
    await ledger.commit();
  }

  identify(id: string): void {
    if (this.action !== "create") return;
    const record = unfinished(this.target.record(), id);
    if (this.isIdentified) this.applying.ledger.put(record);
    else putCreated(this.applying, record);
    this.isIdentified = true;
    this.close();
  }

  close(): void {
    if (this.intent) this.applying.ledger.close(this.intent);
  }

  /** Records what a call that threw `failure` has left. If this throws too, the intent stays open for `settle`. */
  async recover(failure: unknown): Promise<void> {
    if (failure instanceof FailedChange) {
      if (failure.left) this.keep(failure.left);
      return this.close();
    }
    if (this.intent?.note === UNTRACEABLE)
      return this.applying.execution.report.add([{ severity: "error", ...unrecorded(this.target.site.key) }]);
    await this.lookAgain();
    this.restoreDeposed();
    // A call whose connection dropped goes on without us.
    const mayYetFinish = failure instanceof Unanswered && !this.isIdentified;
    if (!mayYetFinish) this.close();
  }

  /** An object that a failed create left behind is tainted. */
  private keep(left: Stored): void {
    const { connection, site, record } = this.target;
    const schema = schemaOf(connection.provider, record().address);
    const value = this.applying.execution.restoreFlags(connection, schema, left.value, ...(site.values ?? []));
    const kept = { ...record(), ...objectFields(schema, { ...left, value }) };
    if (this.action === "create") putCreated(this.applying, { ...kept, tainted: true });
    else this.applying.ledger.put(kept);
  }

  /** Asks the provider what is there now. */
  private async lookAgain(): Promise<void> {
    const { execution, ledger } = this.applying;
    const { connection, site } = this.target;
    if (this.action === "create" && !this.isIdentified) {
      const id = this.intent && (await findCreated(execution, connection, this.intent));
      if (id === undefined) return;
      this.identify(id);
    }
    await reread(execution, ledger, connection, ledger.records.get(site.key)!);
  }

  /** If the new object did not come to be, the one that it deposed is current again. */
  private restoreDeposed(): void {
    const { ledger, deposed } = this.applying;
    const old = deposed.get(this.target.site.key);
    if (!old || ledger.records.has(this.target.site.key)) return;
    ledger.remove(recordKey(old));
    ledger.put({ ...old, deposed: undefined });
  }
}
