import type { Problem } from "@/lib/providers/docker/health/health";
import type { Grant } from "@/lib/server/access/authorize";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";

const KEPT_FOR_EACH = 100;
const KEPT_MS = 90 * 24 * 3600_000;

export type HealthChangeListing = Readonly<{
  id: number;
  at: string;
  address: string;
  /** With neither of these, it restarted and had no problem. */
  problem: Problem | null;
  was: Problem | null;
  /** The state version that the workspace had. */
  serial: number;
}>;

type Query = Readonly<{ address?: string; after?: Date; before?: Date; take?: number }>;

/** Newest first. */
export async function listHealthChanges(
  { workspace }: Grant<"workspace.read">,
  { address, after, before, take = KEPT_FOR_EACH }: Query = {},
): Promise<HealthChangeListing[]> {
  const changes = await db().healthChange.findMany({
    where: { workspaceId: workspace.id, key: address, at: { gte: after, lt: before } },
    orderBy: { id: "desc" },
    take,
  });
  return changes.map(({ id, at, key, problem, was, serial }) => ({
    id,
    at: at.toISOString(),
    address: key,
    problem,
    was,
    serial,
  }));
}

/** The limit is for each container, so that one which flaps pushes out nothing of the others. */
export async function recordChange(tx: Transaction, data: Prisma.HealthChangeUncheckedCreateInput): Promise<void> {
  const { workspaceId, key } = await tx.healthChange.create({ data });
  const surplus = await tx.healthChange.findFirst({
    where: { workspaceId, key },
    orderBy: { id: "desc" },
    skip: KEPT_FOR_EACH,
  });
  const tooOld = { at: { lt: new Date(Date.now() - KEPT_MS) } };
  await tx.healthChange.deleteMany({ where: { workspaceId, OR: [tooOld, { key, id: { lte: surplus?.id ?? 0 } }] } });
}
