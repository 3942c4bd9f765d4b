import type { TagEdits } from "@/lib/jobs/updates";
import { listed } from "@/lib/review/findings/detector";
import { authorize, type Grant } from "@/lib/server/access/authorize";
import { allows } from "@/lib/server/access/permissions";
import { db, transaction } from "@/lib/server/database/client";
import type { ImageUpdate, Run } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { branchRun } from "@/lib/server/git/commit-runs";
import { findConnection } from "@/lib/server/git/connections";
import { describesState, optionsToReapply } from "@/lib/server/history/reapply";
import { lastApplied } from "@/lib/server/history/versions";
import { hostLane } from "@/lib/server/queue/jobs";
import { ask } from "@/lib/server/queue/questions";
import { createRun, type NewRun, refuseIfArchived, resolveDraft, runLike } from "@/lib/server/runs/create";
import { editUpload } from "@/lib/server/uploads/uploads";
import { setVariable } from "@/lib/server/workspaces/variables";
import { describeUpdate, findUpdate, underWay } from "./listing";
import { proposeUpdate } from "./pull-request";
import { imagesInUse } from "./records";

type Planner = Grant<"workspace.plan">;

async function refuseIfUnderWay(...[tx, update]: Parameters<typeof underWay>): Promise<void> {
  const { run, pullRequestUrl } = await underWay(tx, update);
  if (pullRequestUrl) refuse("conflict", "That update has a pull request already. Reload the page.");
  if (run && !run.planOnly) refuse("conflict", `That update is planned already, as run ${run.number}.`);
}

/** Of two people who click at once, one makes the run. */
const startRun = (grant: Planner, { id }: ImageUpdate, wanted: NewRun, note: string | null = null): Promise<Run> =>
  createRun(grant, wanted, (insert) =>
    transaction(async (tx) => {
      await refuseIfUnderWay(tx, await findUpdate(tx, grant, id));
      const run = await insert(tx);
      await tx.imageUpdate.update({ where: { id }, data: { runId: run.id, note } });
      return run;
    }),
  );

/** The tag stays, so no file changes: what runs the old image is replaced, and the tag is pulled afresh. */
async function planNewDigest(grant: Planner, update: ImageUpdate): Promise<Run> {
  const applied = await lastApplied(grant.workspace);
  const images = await imagesInUse(db(), grant.workspace.id);
  const keys = images.flatMap(({ name, digest, keys }) =>
    name === update.name && digest !== update.target ? keys : [],
  );
  const options = { ...optionsToReapply(describesState(applied), keys), pulls: [update.name] };
  return startRun(grant, update, runLike(applied, { options, message: `Update ${describeUpdate(update)}` }));
}

const placesOf = ({ files, runVariables, workspaceVariables }: TagEdits): string[] => [
  ...files.flatMap(({ path, lines }) => lines.map((line) => `${path}:${line}`)),
  ...[...runVariables, ...workspaceVariables].map(({ name }) => `var.${name}`),
];

/** A value for this run alone would be undone by the next push, so the workspace's own variable changes. */
async function setVariables(grant: Planner, { workspaceVariables }: TagEdits): Promise<void> {
  for (const { name, set } of workspaceVariables) {
    if (set)
      refuse(
        "conflict",
        `The tag comes from ${name} in the variable set ${set}, which other workspaces may share. Change it there.`,
      );
    if (!allows(grant.role, "workspace.variables"))
      refuse("forbidden", `The tag comes from the workspace's variable ${name}, which only an approver can change.`);
  }
  for (const variable of workspaceVariables)
    await setVariable(
      await authorize(grant.actor, "workspace.variables", { workspace: grant.workspace.name }),
      variable,
    );
}

async function planNewTag(grant: Planner, update: ImageUpdate): Promise<Run | undefined> {
  const { workspace } = grant;
  const connection = await findConnection(workspace.id);
  const base = connection ? await branchRun(grant) : runLike(await lastApplied(workspace), {});
  const { inputs, upload } = await resolveDraft(grant, base);
  const change = { name: update.name, tag: update.target };
  const edits = await ask("traceTag", { inputs, change }, await hostLane(db(), workspace.id));
  const places = placesOf(edits);
  const where = connection ? `the branch ${connection.branch}` : "the applied files and variables";
  if (edits.whyNone === "is-set")
    refuse("conflict", `${update.target} is already set in ${where}. Plan and apply that.`);
  if (edits.whyNone === "too-many-places")
    refuse(
      "too-large",
      `The version of ${update.name} stands in too many places of ${where} to try each. Change it by hand.`,
    );
  if (places.length === 0)
    refuse(
      "conflict",
      `Nothing in ${where} sets the version of ${update.name}. A fetched module may, or it is put together from parts. Change it by hand.`,
    );
  const message = `Update ${describeUpdate(update)} in ${listed(places)}`;
  const needsMerge = !!connection && edits.files.length > 0;
  if (needsMerge && places.length > edits.files.flatMap(({ lines }) => lines).length)
    refuse(
      "conflict",
      `The tag is set both in the repository and by a variable here (${listed(places)}). Change it by hand.`,
    );

  const proposal = needsMerge ? await proposeUpdate(grant, update, upload, edits.files) : undefined;
  if (proposal && "url" in proposal) return undefined;
  const files = new Map(
    edits.files.map(({ path, content }) => [path, { content: Buffer.from(content, "base64"), mode: 0o644 }]),
  );
  const uploadId = files.size > 0 ? (await editUpload(grant, upload.id, files, [])).id : upload.id;
  await setVariables(grant, edits);
  const variables = edits.runVariables.map(({ name, type, text }) => ({ name, type, text }));
  return startRun(grant, update, { ...base, uploadId, variables, message, planOnly: needsMerge }, proposal?.failure);
}

/** Gives the run, unless it opened a pull request. */
export async function planUpdate(grant: Planner, id: number): Promise<Run | undefined> {
  refuseIfArchived(grant.workspace);
  const update = await findUpdate(db(), grant, id);
  await refuseIfUnderWay(db(), update);
  return update.step === "digest" ? planNewDigest(grant, update) : planNewTag(grant, update);
}
