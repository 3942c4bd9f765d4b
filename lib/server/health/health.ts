// What pages and the API show of health. It is all stored rows, so nothing here waits for a host.
import { groupBy } from "@/lib/collections/maps";
import type { Health, Problem } from "@/lib/providers/docker/health/health";
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Prisma, Workload } from "@/lib/server/database/generated/client";
import { byKey } from "@/lib/server/history/versions";
import { reachabilityOf } from "./hosts";
import { among, type Names, readNames } from "./names";

export const problems = ["unhealthy", "crash-loop", "stopped", "out-of-memory", "missing"] as const satisfies Problem[];

export const healthStatuses = ["healthy", "degraded", "unreachable", "empty"] as const;
export type HealthStatus = (typeof healthStatuses)[number];

/** A container, or with `tasks` a Swarm service. */
export type ContainerHealth = Names &
  Omit<Health, "state" | "settlesAt"> &
  Readonly<{
    workspace: string;
    address: string;
    kind: "container" | "service";
    host: string | null;
    /** It is `changing` while an apply has it in hand, and `unknown` until a worker has looked at it. */
    state: Health["state"] | "changing" | "unknown";
    /** When its problem began, or its last one ended. */
    since: string | null;
    /** Its host does not answer about it, or no worker follows that host. The rest is then as it was at `seenAt`. */
    stale: boolean;
    seenAt: string | null;
    /** The run that last changed it. */
    runId: string | null;
  }>;

export type WorkspaceHealth = Readonly<{ status: HealthStatus; containers: readonly ContainerHealth[] }>;

export type HealthSummary = Readonly<{ status: HealthStatus; containers: number; problems: number }>;

type HostState = Readonly<{ host: string | null; stale: boolean; seenAt: string | null }>;

async function readHosts(): Promise<(id: string | null) => HostState> {
  const hosts = await db().host.findMany({ select: { id: true, name: true, seenAt: true, failure: true } });
  const states = new Map<string | null, HostState>(
    hosts.map((host) => [
      host.id,
      { host: host.name, stale: reachabilityOf(host) !== "reachable", seenAt: host.seenAt?.toISOString() ?? null },
    ]),
  );
  return (id) => states.get(id) ?? { host: null, stale: true, seenAt: null };
}

const problemOf = ({ problem, outdated }: Pick<Workload, "problem" | "outdated">): Problem | null =>
  outdated ? null : problem;

function statusOf(containers: readonly Readonly<{ problem: Problem | null; stale: boolean }>[]): HealthStatus {
  if (containers.length === 0) return "empty";
  if (containers.some(({ stale }) => stale)) return "unreachable";
  return containers.some(({ problem }) => problem) ? "degraded" : "healthy";
}

const readWorkspaces = (where: Prisma.WorkspaceWhereInput) =>
  db().workspace.findMany({ where, select: { id: true, name: true, applyingRunId: true }, orderBy: { name: "asc" } });

type Some = Pick<Prisma.WorkloadFindManyArgs, "orderBy" | "take">;

/** By workspace and address, in four queries however many there are. */
export async function readContainers(
  workspace: Prisma.WorkspaceWhereInput,
  wanted: Prisma.WorkloadWhereInput = {},
  some?: Some,
): Promise<ContainerHealth[]> {
  const rows = await db().workload.findMany({ where: { ...wanted, workspace }, ...some });
  if (rows.length === 0) return [];
  const holders = some ? { id: among(rows).workspaceId } : workspace;
  const [hostState, namesOf] = [await readHosts(), await readNames(db(), some ? among(rows) : { workspace })];
  const rowsOf = groupBy(rows.sort(byKey), ({ workspaceId }) => workspaceId);
  return (await readWorkspaces(holders)).flatMap(({ id, name, applyingRunId }) =>
    (rowsOf.get(id) ?? []).map((row): ContainerHealth => {
      const health = row.outdated ? null : row.health;
      return {
        workspace: name,
        address: row.key,
        kind: row.isService ? "service" : "container",
        ...namesOf(row),
        ...hostState(row.hostId),
        ...(row.unreadable && { stale: true, seenAt: null }),
        state: health?.state ?? (row.outdated && applyingRunId ? "changing" : "unknown"),
        problem: problemOf(row),
        since: row.since?.toISOString() ?? null,
        startedAt: health?.startedAt ?? null,
        exitCode: health?.exitCode ?? null,
        restarts: health?.restarts ?? 0,
        healthcheck: health?.healthcheck ?? null,
        ports: health?.ports ?? [],
        tasks: health?.tasks ?? null,
        runId: row.runId,
      };
    }),
  );
}

export async function workspaceHealth({ workspace }: Grant<"workspace.read" | "run.read">): Promise<WorkspaceHealth> {
  const containers = await readContainers({ id: workspace.id });
  return { status: statusOf(containers), containers };
}

export const troubled = { problem: { not: null }, outdated: false } satisfies Prisma.WorkloadWhereInput;

/** How many of them have a problem, and the latest few of those. Archived workspaces are left out. */
export async function listProblems(
  { actor }: Grant<"server.read">,
  latest: number,
): Promise<Readonly<{ count: number; containers: ContainerHealth[] }>> {
  const workspace = { ...visibleTo(actor), archived: false };
  const count = await db().workload.count({ where: { ...troubled, workspace } });
  const some: Some = { orderBy: [{ since: "desc" }, { workspaceId: "asc" }, { key: "asc" }], take: latest };
  return { count, containers: count > 0 ? await readContainers(workspace, troubled, some) : [] };
}

/** By the workspace's name. The database does the counting. */
export async function summarise(workspace: Prisma.WorkspaceWhereInput): Promise<Map<string, HealthSummary>> {
  const counts = await db().workload.groupBy({
    by: ["workspaceId", "hostId", "problem", "outdated", "unreadable"],
    where: { workspace },
    _count: true,
  });
  const hostState = await readHosts();
  const groupsOf = groupBy(
    counts.map((group) => ({
      ...group,
      problem: problemOf(group),
      stale: group.unreadable || hostState(group.hostId).stale,
    })),
    ({ workspaceId }) => workspaceId,
  );
  const total = (groups: readonly Readonly<{ _count: number }>[]): number =>
    groups.reduce((sum, { _count }) => sum + _count, 0);
  return new Map(
    (await readWorkspaces(workspace)).map(({ id, name }) => {
      const groups = groupsOf.get(id) ?? [];
      const unwell = groups.filter(({ problem }) => problem);
      return [name, { status: statusOf(groups), containers: total(groups), problems: total(unwell) }];
    }),
  );
}
