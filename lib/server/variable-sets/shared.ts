// What variable sets give each workspace.
import { groupBy } from "@/lib/collections/maps";
import type { WorkspaceVariable } from "@/lib/jobs/inputs";
import type { Actor } from "@/lib/server/access/authorize";
import { batches } from "@/lib/server/database/batches";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { outdatePlans } from "@/lib/server/runs/status";
import { keyedHash, unseal } from "@/lib/server/storage/vault";

export type SharedValue = WorkspaceVariable & Readonly<{ set: string; isFromProject: boolean }>;

export const reaching = (id: string): Prisma.VariableSetWhereInput => ({
  OR: [{ workspaces: { some: { id } } }, { project: { workspaces: { some: { id } } } }],
});

/** With their secrets. Those of the project's sets come first, as they lose to those of sets that name the workspace. */
export async function readShared(workspaceId: string): Promise<SharedValue[]> {
  const here = { id: workspaceId };
  const sets = await db().variableSet.findMany({
    where: reaching(workspaceId),
    include: { variables: { orderBy: { name: "asc" } }, workspaces: { where: here, select: { id: true } } },
    orderBy: { name: "asc" },
  });
  return sets
    .sort((one, other) => one.workspaces.length - other.workspaces.length)
    .flatMap(({ name: set, variables, workspaces }) =>
      variables.map(({ name, type, sensitive, sealedText }) => {
        return { name, type, sensitive, text: String(unseal(sealedText)), set, isFromProject: workspaces.length === 0 };
      }),
    );
}

/** The names for which a set gives the workspace its value, and has given another since then. */
export async function sharedSince(workspaceId: string, since: Date): Promise<string[]> {
  const edits = await db().sharedEdit.findMany({ where: { workspaceId, at: { gt: since } } });
  if (edits.length === 0) return [];
  const own = await db().variable.findMany({
    where: { workspaceId, sealedText: { not: null } },
    select: { name: true },
  });
  const given = new Set((await readShared(workspaceId)).map(({ name }) => name));
  for (const { name } of own) given.delete(name);
  return edits.map(({ name }) => name).filter((name) => given.has(name));
}

const named = { select: { id: true, name: true } } as const;
const withReach = { variables: true, workspaces: named, project: { include: { workspaces: named } } } as const;

type ReachingSet = Prisma.VariableSetGetPayload<{ include: typeof withReach }>;

/** Sets of one rank have no order, so two that gave one name to a project, or to a workspace, would be ambiguous. */
function refuseIfAmbiguous(sets: readonly ReachingSet[]): void {
  const givers = new Map<string, string>();
  for (const { name: set, project, workspaces, variables } of sets) {
    const takers = [...(project ? [`the project ${project.name}`] : []), ...workspaces.map(({ name }) => name)];
    for (const taker of takers)
      for (const { name } of variables) {
        const other = givers.get(`${name} ${taker}`);
        if (other)
          refuse(
            "conflict",
            `The sets ${other} and ${set} would both give ${name} to ${taker}. Keep that variable in only one of them.`,
          );
        givers.set(`${name} ${taker}`, set);
      }
  }
}

/** An entry is equal to another only if the same set gives the same value to the same workspace, at the same rank. */
function entriesOf(sets: readonly ReachingSet[]): Map<string, Readonly<{ workspaceId: string; name: string }>> {
  const entries = sets.flatMap(({ id, project, workspaces, variables }) => {
    const values = variables.map(({ name, sealedText }) => ({ name, hash: keyedHash(sealedText) }));
    return [project?.workspaces ?? [], workspaces].flatMap((takers, rank) =>
      takers.flatMap(({ id: workspaceId }) =>
        values.map(({ name, hash }) => [`${id} ${rank} ${workspaceId} ${hash}`, { workspaceId, name }] as const),
      ),
    );
  });
  return new Map(entries);
}

/**
 * Wraps each write that may change what sets give a workspace. That workspace's waiting plans go stale, and the actor
 * becomes an author of its next runs.
 */
export async function changingShared(tx: Transaction, actor: Actor, write: () => Promise<unknown>): Promise<void> {
  const readSets = (): Promise<ReachingSet[]> =>
    tx.variableSet.findMany({ include: withReach, orderBy: { name: "asc" } });
  const before = entriesOf(await readSets());
  await write();
  const sets = await readSets();
  refuseIfAmbiguous(sets);
  const after = entriesOf(sets);
  const changed = [...before, ...after].flatMap(([key, entry]) => (before.has(key) && after.has(key) ? [] : entry));
  for (const [workspaceId, entries] of groupBy(changed, ({ workspaceId }) => workspaceId)) {
    const editor = { workspaceId, userId: actor.id };
    for (const names of batches([...new Set(entries.map(({ name }) => name))])) {
      await tx.sharedEdit.deleteMany({ where: { ...editor, name: { in: names } } });
      await tx.sharedEdit.createMany({ data: names.map((name) => ({ ...editor, name, at: new Date() })) });
    }
    await outdatePlans(tx, workspaceId, `${actor.email} changed what variable sets give the workspace`);
  }
}
