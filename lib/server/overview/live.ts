import { groupBy } from "@/lib/collections/maps";
import { db } from "@/lib/server/database/client";
import type { Run, Workspace } from "@/lib/server/database/generated/client";
import { runKinds } from "@/lib/server/runs/kinds";

/** How many versions back to look, past undos and edits of the state. */
const DEPTH = 20;

const columns = { id: true, number: true, message: true, commit: true, options: true, kind: true, undo: true } as const;

type Writer = Pick<Run, keyof typeof columns>;

/** The run whose files are running, and when it was applied. */
export type Live = Readonly<Pick<Run, "id" | "number" | "message" | "commit" | "options"> & { at: string }>;

type Current = Pick<Workspace, "id" | "serial">;

const readWriters = (workspaces: readonly Current[], depth: number) =>
  db().stateVersion.findMany({
    where: { OR: workspaces.map(({ id, serial }) => ({ workspaceId: id, serial: { gt: serial - depth } })) },
    select: { workspaceId: true, createdAt: true, run: { select: columns } },
    orderBy: { serial: "desc" },
  });

const putFilesLive = ({ undo, kind, options }: Writer): boolean =>
  !undo && !runKinds[kind].editsState && options.mode !== "refresh-only" && !options.keepsToState;

/** By the workspace's id. A workspace whose state was only moved in has the run that did so. */
export async function readLive(workspaces: readonly Current[]): Promise<Map<string, Live>> {
  const latest = await readWriters(workspaces, 1);
  const unsettled = new Set(latest.flatMap(({ workspaceId, run }) => (putFilesLive(run) ? [] : workspaceId)));
  const behind = workspaces.filter(({ id }) => unsettled.has(id));
  const earlier = behind.length > 0 ? await readWriters(behind, DEPTH) : [];
  const live = new Map<string, Live>();
  for (const [id, versions] of groupBy([...latest, ...earlier], ({ workspaceId }) => workspaceId)) {
    const version = versions.find(({ run }) => putFilesLive(run)) ?? versions.find(({ run }) => !run.undo);
    if (!version) continue;
    const { kind, undo, ...run } = version.run;
    live.set(id, { ...run, at: version.createdAt.toISOString() });
  }
  return live;
}
