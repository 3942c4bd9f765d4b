// The whole server's health in numbers, for its metrics. Archived workspaces are left out, as they are of notifications.
import { groupBy } from "@/lib/collections/maps";
import { db } from "@/lib/server/database/client";
import { summarise } from "./health";
import { reachabilityOf } from "./hosts";

export type Tally = ReadonlyMap<string, number>;

const workspace = { archived: false };

const tally = <Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Tally =>
  new Map(Array.from(groupBy(items, keyOf), ([key, group]) => [key, group.length]));

export const countWorkspaces = async (): Promise<Tally> =>
  tally((await summarise(workspace)).values(), ({ status }) => status);

export async function countContainers(): Promise<Tally> {
  const groups = await db().workload.groupBy({ by: ["problem", "outdated"], where: { workspace }, _count: true });
  const counts = new Map<string, number>();
  for (const { problem, outdated, _count } of groups) {
    const key = (!outdated && problem) || "none";
    counts.set(key, (counts.get(key) ?? 0) + _count);
  }
  return counts;
}

export const countHosts = async (): Promise<Tally> =>
  tally(await db().host.findMany({ select: { seenAt: true, failure: true } }), reachabilityOf);
