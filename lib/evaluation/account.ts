import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Plan } from "@/lib/engine/types";
import { type Diagnostic, warning } from "@/lib/hcl/diagnostic";
import { recordKey, type State } from "@/lib/state/state";

const MOST_NAMED = 20;
const OUTCOMES = ["Done", "Begun but not finished", "Not done"] as const;

function listed(keys: readonly string[]): string {
  const rest = keys.length > MOST_NAMED ? ` and ${keys.length - MOST_NAMED} more` : "";
  return keys.slice(0, MOST_NAMED).join(", ") + rest;
}

/** What became of each change of an apply that was cut off, going by the state that it left. */
export function accountFor(plan: Plan, state: State, runId: string): Diagnostic {
  const records = [...state.records.values()];
  const withDeposed = new Set(records.filter(({ deposed }) => deposed).map(({ address }) => recordKey({ address })));

  function outcome(change: ResourceChange): (typeof OUTCOMES)[number] {
    const key = recordKey(change);
    const record = state.records.get(key);
    if (change.action === "delete" || change.action === "forget") return record ? "Not done" : "Done";
    if (!record) return change.action === "create" ? "Not done" : "Begun but not finished";
    if (record.writtenBy !== runId) return "Not done";
    const keepsOld = change.action === "create-delete" && withDeposed.has(key);
    return record.tainted || keepsOld ? "Begun but not finished" : "Done";
  }

  const changes = plan.changes.filter(({ action }) => action !== "no-op" && action !== "read");
  const lines = OUTCOMES.map((name) => {
    const keys = changes.filter((change) => outcome(change) === name).map(recordKey);
    return `${name}: ${listed(keys) || "nothing"}.`;
  });
  return warning(undefined, "How far the apply got", lines.join("\n"));
}
