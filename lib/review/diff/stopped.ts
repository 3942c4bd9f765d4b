import type { ResourceChange } from "@/lib/engine/plan/changes";
import { valueAt } from "@/lib/values/path";
import type { Value } from "@/lib/values/value";
import type { ChangeView } from "./changes";
import type { DiffRow } from "./rows";

export type Halt = "stopped" | "paused";

function mustRun(container: Value): boolean | undefined {
  const value = valueAt(container, ["must_run"]);
  return value?.kind === "bool" ? value.value : undefined;
}

/** The Docker provider reports a container that no longer runs by turning its `must_run` off. A paused one has no exit code. */
export function haltOf(drift: ResourceChange | undefined): Halt | undefined {
  if (drift?.address.type !== "docker_container" || !mustRun(drift.before) || mustRun(drift.after) !== false) return;
  return valueAt(drift.after, ["exit_code"])?.kind === "null" ? "paused" : "stopped";
}

/** A change, or the drift itself, with what that `must_run` stands for in its place. */
export function withStatus(view: ChangeView, halt: Halt | undefined): ChangeView {
  if (!halt) return view;
  const status = (side: DiffRow["before"]): DiffRow["before"] =>
    side && { kind: "literal", text: side.text === "true" ? "running" : halt };
  const rows = view.rows.map((row) =>
    row.path === "must_run" && row.change === "change"
      ? { ...row, path: "status", before: status(row.before), after: status(row.after) }
      : row,
  );
  return { ...view, rows };
}
