import type { Changing } from "@/lib/engine/apply/applying";
import { deleteRecord } from "@/lib/engine/apply/delete";
import type { Environment } from "@/lib/engine/environment";
import type { Execution } from "@/lib/engine/execution";
import type { Diagnostic } from "@/lib/hcl/diagnostic";
import type { Discard, ReleaseNotes } from "./notes";
import { hold } from "./objects";
import { despiteOutages } from "./outage";

export const changingWith = (execution: Execution, { ledger }: ReleaseNotes): Changing => ({
  execution,
  ledger,
  earlier: [],
  deposed: new Map(),
});

/** Deletes the old objects that were kept for an undo, a batch at a time. One that cannot be stays on record. */
export function finish(
  environment: Environment,
  notes: ReleaseNotes,
  batches: readonly (readonly Discard[])[],
  patience?: number,
): Promise<Diagnostic[]> {
  async function discard(execution: Execution, { key, stepKey }: Discard): Promise<void> {
    const record = notes.ledger.records.get(key);
    if (!record) return;
    const connection = notes.liveConnection("old", record) ?? (await notes.connect(execution, "old", record));
    const held = await hold(execution, connection, record);
    await deleteRecord(changingWith(execution, notes), held, { key: stepKey, action: "delete" });
  }
  async function discardAll(execution: Execution): Promise<void> {
    for (const batch of batches) await execution.attempt(() => execution.each(batch, (one) => discard(execution, one)));
  }
  return despiteOutages(environment, discardAll, patience);
}

/** A release that works has not failed because something old is still there. */
export const asLeftovers = (diagnostics: readonly Diagnostic[]): Diagnostic[] =>
  diagnostics.map((diagnostic) =>
    diagnostic.severity === "error"
      ? { ...diagnostic, severity: "warning", detail: `${diagnostic.detail}\n\nThe next plan deletes it.` }
      : diagnostic,
  );
