import type { RunKind } from "@/lib/server/database/generated/client";

type Traits = Readonly<{
  /** The plan reads the workspace's state and variables. So the run goes stale, and can be edited or planned again. */
  plannedHere: boolean;
  /** Plandock applies the plan. Otherwise the run ends as soon as it is approved. */
  appliedHere: boolean;
  /** The run changes the state as it is told to, whatever its files say. */
  editsState: boolean;
}>;

/** All that the services and the pages need to know of a kind of run. lib/worker/planning.ts says how each is planned. */
export const runKinds: Readonly<Record<RunKind, Traits>> = {
  plan: { plannedHere: true, appliedHere: true, editsState: false },
  destroy: { plannedHere: true, appliedHere: true, editsState: false },
  revert: { plannedHere: true, appliedHere: true, editsState: false },
  restore: { plannedHere: true, appliedHere: true, editsState: false },
  promotion: { plannedHere: true, appliedHere: true, editsState: false },
  stateEdit: { plannedHere: true, appliedHere: true, editsState: true },
  externalPlan: { plannedHere: false, appliedHere: false, editsState: false },
};

/** A trait as the condition of a query. */
export const kindIs = (trait: keyof Traits): { kind: { in: RunKind[] } } => ({
  kind: { in: (Object.keys(runKinds) as RunKind[]).filter((kind) => runKinds[kind][trait]) },
});
