// What search takes from health, since state knows neither a problem nor the port that Docker picked at the last start.
import type { Problem, PublishedPort } from "@/lib/providers/docker/health/health";
import { db } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";

export type Live = Readonly<{
  key: string;
  problem: Problem | null;
  /** Absent where health does not know them, or the container is down. */
  ports?: readonly PublishedPort[];
  isDown: boolean;
}>;

export const placeOf = ({ workspaceId, key }: Readonly<{ workspaceId: string; key: string }>): string =>
  `${workspaceId} ${key}`;

/** By `placeOf`. */
export async function readLive(where: Prisma.WorkloadWhereInput): Promise<Map<string, Live>> {
  const rows = await db().workload.findMany({
    where: { ...where, outdated: false },
    select: { workspaceId: true, key: true, problem: true, health: true, hidesPorts: true },
  });
  return new Map(
    rows.map(({ workspaceId, key, problem, health, hidesPorts }) => {
      const isDown = !!health && health.state !== "running" && health.ports.length === 0;
      const ports = isDown || hidesPorts ? undefined : health?.ports;
      return [placeOf({ workspaceId, key }), { key, problem, ports, isDown }];
    }),
  );
}
