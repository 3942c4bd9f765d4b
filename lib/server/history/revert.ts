import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isVariableFile } from "@/lib/config/load/file-kinds";
import type { WorkspaceVariable } from "@/lib/jobs/inputs";
import type { VariableView } from "@/lib/review/variables";
import type { Grant } from "@/lib/server/access/authorize";
import type { Run } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { createRun, type NewRun, planOptionsSchema, runLike } from "@/lib/server/runs/create";
import { snapshotsForRevert } from "@/lib/server/snapshots/restore-runs";
import { refusePlaceholder } from "@/lib/server/state-edits/placeholder";
import { readFiles } from "@/lib/server/uploads/manifest";
import { findUpload, refuseIfPurged } from "@/lib/server/uploads/uploads";
import { readTfvars } from "@/lib/server/workspaces/variable-text";
import { readVariables } from "@/lib/server/workspaces/variables";
import { configurationOf, lastApplied } from "./versions";

type Given = NewRun["variables"][number];

/** A value is pinned only where it must be, as later runs inherit it until their files give a new one. */
function asItWas({ name, type, origin = "", text }: VariableView, stored: WorkspaceVariable | undefined): Given {
  const holds = stored ? stored.text === text : origin === "its default" || isVariableFile(origin);
  if (holds) return { name, text: null };
  return text === undefined ? { name, type: "expression", text: "null" } : { name, type, text };
}

/** The variables among `names` that a run took from its variable files. */
async function takenFromFiles({ uploadId, root, variableOrigins }: Run, names: ReadonlySet<string>): Promise<Given[]> {
  const sources = new Map(
    variableOrigins.flatMap(({ name, origin = "" }) =>
      names.has(name) && isVariableFile(origin) ? [[name, posix.join(root, origin)]] : [],
    ),
  );
  const files = await readFiles(uploadId, (path) => [...sources.values()].includes(path));
  return [...files].flatMap(([path, { content }]) =>
    readTfvars(String(content), true).filter(({ name }) => sources.get(name) === path),
  );
}

/** Today's secrets that the old files would undo. Those of the workspace, and those typed in, carry over anyway. */
async function secretsToPin(then: Run, today: Run, names: ReadonlySet<string>): Promise<Given[]> {
  if (then.uploadId === today.uploadId) return [];
  const old = await takenFromFiles(then, names);
  return (await takenFromFiles(today, names)).filter((secret) => !old.some((was) => isDeepStrictEqual(was, secret)));
}

/** What a run of the files of `then` must be given, on top of the variables of `today`. */
export async function variablesAsIn(then: Run, today: Run): Promise<Given[]> {
  const stored = new Map((await readVariables(today.workspaceId)).map((variable) => [variable.name, variable]));
  const secretToday = new Set(today.variableOrigins.filter(({ masked }) => masked).map(({ name }) => name));
  const filed = await secretsToPin(then, today, secretToday);

  return then.variableOrigins.flatMap((variable): Given[] => {
    const { name, masked } = variable;
    if (!masked && !secretToday.has(name) && !stored.get(name)?.sensitive) return [asItWas(variable, stored.get(name))];
    return stored.has(name) ? [] : filed.filter((secret) => secret.name === name);
  });
}

/** A run of a version's files and plain variables, with today's secrets. It reverses the moves since, and restores the snapshots. */
export async function revertTo(
  grant: Grant<"workspace.plan">,
  serial: number,
  snapshotIds: readonly string[] = [],
): Promise<Run> {
  const { workspace } = grant;
  const [then, today] = [await configurationOf(workspace.id, serial), await lastApplied(workspace)];
  refuseIfPurged(await findUpload(grant, then.uploadId));
  await refusePlaceholder(then);
  const variables = await variablesAsIn(then, today);
  const offered = snapshotIds.length > 0 ? await snapshotsForRevert(grant, serial) : [];
  const restores = snapshotIds.map((snapshotId) => {
    const { address } =
      offered.find(({ id }) => id === snapshotId) ??
      refuse("conflict", "That snapshot is not on offer. Reload the page.");
    return { snapshotId, address };
  });
  return createRun(
    grant,
    runLike(then, {
      basedOnId: today.id,
      variables,
      options: then.options.mode === "destroy" ? then.options : planOptionsSchema.parse({}),
      message: `Revert to version ${serial}`,
      commit: then.commit ?? undefined,
      operation: { kind: "revert", serial, isUnedited: true, ...(restores.length > 0 && { restores }) },
    }),
  );
}
