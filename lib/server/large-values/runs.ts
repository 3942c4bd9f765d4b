import { type DiffRow, listValue } from "@/lib/review/diff/rows";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { wholeOutputRows } from "@/lib/server/history/versions";
import { describeRun, readReview, type RunDetails } from "@/lib/server/runs/details";
import { describeLineage, type Lineage } from "@/lib/server/runs/lineage";
import { abridgeRows, abridgeText, withRowsAbridged } from "./abridge";
import { sourceOf } from "./places";

/** As applied or watched, or else as planned. */
export async function outputsOfRun(grant: Grant<"run.read">): Promise<DiffRow[] | undefined> {
  const { progress, version } = await db().run.findUniqueOrThrow({
    where: { id: grant.run.id },
    select: { progress: true, version: { select: { serial: true } } },
  });
  if (version) return wholeOutputRows(grant, version.serial);
  const watched = progress?.stage !== "undo" && progress?.outputs;
  if (watched && "entries" in watched) return watched.entries.flatMap(([name, value]) => listValue(value, name));
  return (await readReview(grant))?.outputs.flatMap(({ rows }) => rows);
}

/** The parts of a run's page that have values. */
export async function abridgedRun(
  grant: Grant<"run.read">,
): Promise<{ run: RunDetails; outputs?: DiffRow[]; lineage: Lineage }> {
  const [run, outputs, lineage] = [await describeRun(grant), await outputsOfRun(grant), await describeLineage(grant)];
  const [own, ofRevisions] = (["run", "revisions"] as const).map((part) => sourceOf(grant, { in: part, run: run.id }));
  return {
    run: {
      ...run,
      variables: run.variables.map((variable) => abridgeText(variable, own)),
      progress: run.progress && { ...run.progress, outputs: undefined },
    },
    outputs: outputs && abridgeRows(outputs, own),
    lineage: {
      ...lineage,
      merged: lineage.merged.map(({ revisions, ...merged }) => ({
        ...merged,
        revisions: revisions && { ...revisions, some: revisions.some.map((one) => withRowsAbridged(one, ofRevisions)) },
      })),
    },
  };
}
