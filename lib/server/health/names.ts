import type { Transaction } from "@/lib/server/database/client";
import type { Prisma, Workload } from "@/lib/server/database/generated/client";

/** Null where that is a secret. */
export type Names = Readonly<{ name: string | null; image: string | null }>;

type Place = Pick<Workload, "workspaceId" | "key">;

/** For a page of workloads or addresses. It may match more than them, but Prisma is slow to compile a condition for each. */
export const among = (places: readonly Place[]): Record<keyof Place, { in: string[] }> => ({
  workspaceId: { in: [...new Set(places.map(({ workspaceId }) => workspaceId))] },
  key: { in: [...new Set(places.map(({ key }) => key))] },
});

/** The names of the workloads at these addresses. They come from the search index, which has no secret and which a purge masks. */
export async function readNames(
  tx: Transaction,
  wanted: Prisma.AddressWhereInput,
): Promise<(workload: Place) => Names> {
  const addresses = await tx.address.findMany({
    where: {
      ...wanted,
      goneAt: null,
      OR: ["docker_container.", "docker_service."].map((contains) => ({ key: { contains } })),
    },
    select: { workspaceId: true, key: true, facts: true },
  });
  const factsAt = new Map(addresses.map(({ workspaceId, key, facts }) => [workspaceId + key, facts]));
  return ({ workspaceId, key }) => {
    const textOf = (wanted: string): string | null =>
      factsAt.get(workspaceId + key)?.find(({ label }) => label === wanted)?.text ?? null;
    return { name: textOf("name"), image: textOf("image") };
  };
}
