import type { DiffRow } from "@/lib/review/diff/rows";
import { authorize, type Grant } from "@/lib/server/access/authorize";
import { describeDrift } from "@/lib/server/drift/drift";
import { refuse } from "@/lib/server/errors";
import { mergedPullRequests } from "@/lib/server/forges/views";
import { openComparison, rangeOf } from "@/lib/server/history/compare";
import { describeResource, versionContents } from "@/lib/server/history/resources";
import { resourceTimeline } from "@/lib/server/history/timeline";
import { wholeOutputRows } from "@/lib/server/history/versions";
import { revisionsSinceSeen } from "@/lib/server/runs/lineage";
import { openPlan } from "@/lib/server/runs/plans";
import { listShared, listVariables } from "@/lib/server/workspaces/variables";
import type { Place } from "./places";
import { outputsOfRun } from "./runs";

type Reader = Grant<"workspace.read">;

export type Contents = Readonly<{
  lists?: readonly Readonly<{ rows: readonly DiffRow[] }>[];
  variables?: readonly Readonly<{ text?: string | null }>[];
}>;

async function ofRun({ actor, workspace }: Reader, place: Extract<Place, { run: string }>): Promise<Contents> {
  const grant = await authorize(actor, "run.read", { runId: place.run });
  const { run } = grant;
  if (run.workspaceId !== workspace.id) refuse("not-found", "There is no such run.");
  if (place.in === "revisions") {
    const merged = (await mergedPullRequests(run)).flatMap(({ revisions }) => revisions?.some ?? []);
    return { lists: [...(await revisionsSinceSeen(grant)), ...merged] };
  }
  const details = run.planHash ? (await openPlan(run)).details : [];
  return { lists: [...details, { rows: (await outputsOfRun(grant)) ?? [] }], variables: run.variableOrigins };
}

/** What a place shows, from the very services that its page calls. So whatever the page masks is masked here. */
export async function contentsOf(grant: Reader, place: Place): Promise<Contents> {
  switch (place.in) {
    case "run":
    case "revisions":
      return ofRun(grant, place);
    case "comparison":
      return { lists: (await openComparison(grant, await rangeOf(grant, [place.earlier, place.later]))).details };
    case "outputs":
      return { lists: [{ rows: await wholeOutputRows(grant, place.serial) }] };
    case "attributes": {
      const resource = await describeResource(
        grant,
        place.serial,
        await versionContents(grant, place.serial),
        place.address,
      );
      return { lists: [{ rows: resource?.attributes ?? [] }] };
    }
    case "history": {
      const { address: key, serial, at } = place;
      return { lists: (await resourceTimeline(grant, { key, serial, at, page: 1 })).entries };
    }
    case "drift": {
      const result = (await describeDrift(grant)).last?.result;
      return { lists: result?.status === "drifted" ? result.changes : [] };
    }
    case "variables":
      return { variables: [...(await listVariables(grant)), ...(await listShared(grant))] };
  }
}
