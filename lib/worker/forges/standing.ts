// Where a pull request stands with one workspace, and the commit statuses that say so.
import { db } from "@/lib/server/database/client";
import type { Preview, PullRequest, Run } from "@/lib/server/database/generated/client";
import { previewRun } from "@/lib/server/forges/previews";
import { readStanding } from "@/lib/server/policies/standing";
import { undoingOf } from "@/lib/server/runs/listing";
import { nameState, stateNames } from "@/lib/server/runs/state-names";
import { settings } from "@/lib/server/settings";
import type { Status } from "./clients/client";
import type { Target } from "./look";
import { isLive, MERGED, REMOVED } from "./merges";

export type Standing = Readonly<{
  workspace: string;
  /** Whoever can read the repository may learn more than a state. */
  showsDetails: boolean;
  /** Absent until the pull request's last commit has been looked at. */
  preview?: Pick<Preview, "state" | "problem">;
  previewed?: Run;
  /** A rule would block that plan. */
  isBlocked?: boolean;
  merged?: Run;
  /** A force push took the merge off the branch before it was applied. */
  isRemoved: boolean;
  /** After a merge, whether there is nothing more to wait for. */
  isOver: boolean;
}>;

export async function standingOf(pull: PullRequest, { connection, preview }: Target): Promise<Standing> {
  const { workspace, workspaceId, postsDetails } = connection;
  const current = preview?.head === pull.head ? preview : undefined;
  const merged = preview?.lastRun
    ? await db().run.findUniqueOrThrow({ where: { workspaceId_number: { workspaceId, number: preview.lastRun } } })
    : undefined;
  const previewed = current && (await previewRun(current));
  return {
    workspace: workspace.name,
    showsDetails: !workspace.restricted || postsDetails,
    preview: current && { state: current.state, problem: current.problem },
    previewed,
    isBlocked: previewed && (await readStanding(db(), previewed, workspace)).blocks.length > 0,
    merged,
    isRemoved: preview?.basis === REMOVED,
    isOver: merged ? isLive(merged) : !!preview && [MERGED, REMOVED].includes(preview.basis) && !preview.firstRun,
  };
}

export type Verdict = Pick<Status, "state" | "description" | "url">;

export const runUrl = ({ id }: Run): string => `${settings().url}/runs/${id}`;

function planVerdict(run: Run, showsDetails: boolean): Omit<Verdict, "url"> {
  const { status, summary } = run;
  if (status === "queued" || status === "planning") return { state: "pending", description: "Planning" };
  if (status !== "previewed" && status !== "unchanged") return { state: "failure", description: nameState(run).label };
  const counts =
    status === "previewed" &&
    summary &&
    `${summary.add} to add, ${summary.change} to change, ${summary.destroy} to destroy`;
  return { state: "success", description: showsDetails ? counts || "No changes" : "Planned" };
}

export function previewVerdict(
  pull: PullRequest,
  { workspace, preview, previewed, isBlocked, showsDetails }: Standing,
): Verdict | undefined {
  const url = `${settings().url}/workspaces/${workspace}`;
  if (!preview) return undefined;
  if (preview.state === "untouched") return { state: "success", description: "None of its files change", url };
  if (previewed && preview.state === "planned" && isBlocked)
    return { state: "failure", description: stateNames.blocked.label, url: runUrl(previewed) };
  if (previewed && preview.state === "planned")
    return { ...planVerdict(previewed, showsDetails), url: runUrl(previewed) };
  if (preview.state === "failed" || pull.state !== "open") return { state: "failure", description: "Not planned", url };
  return {
    state: "pending",
    description: preview.state === "asked" ? "Planning" : "Waits for a planner to allow this commit",
    url,
  };
}

export function outcomeVerdict(run: Run): Verdict {
  const hasFailed = run.status === "failed" || run.status === "canceled";
  const { label } = nameState({ ...run, ...undoingOf(run.undo) });
  return { state: isLive(run) ? "success" : hasFailed ? "failure" : "pending", description: label, url: runUrl(run) };
}

export function statusesOf(pull: PullRequest, standing: Standing): Status[] {
  const name = `plandock/${standing.workspace}`;
  const [planned, outcome] = [previewVerdict(pull, standing), standing.merged && outcomeVerdict(standing.merged)];
  // A pending status would hold the branch's own pipeline until someone approves.
  const ended =
    outcome && outcome.state !== "pending" ? [{ ...outcome, name: `${name} (apply)`, commit: pull.mergeCommit! }] : [];
  return [...(planned ? [{ ...planned, name, commit: pull.head }] : []), ...ended];
}
