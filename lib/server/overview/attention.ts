import type { Grant } from "@/lib/server/access/authorize";
import { listRunsById, type Waiting, type Waits } from "@/lib/server/gate/waiting";
import { type ContainerHealth, listProblems } from "@/lib/server/health/health";
import { type HostHealth, listHostHealth } from "@/lib/server/health/hosts";
import type { RunListing } from "@/lib/server/runs/listing";

const MOST_OF_A_KIND = 5;

type Some<Item> = Readonly<{ shown: readonly Item[]; count: number; mayBeMore?: boolean }>;

export type Attention = Readonly<{
  hosts: Some<HostHealth>;
  problems: Some<ContainerHealth>;
  /** Unread emergency rollbacks come first. */
  runs: Some<RunListing>;
  waits: Waits;
}>;

const firstOf = <Item>(all: readonly Item[]): Some<Item> => ({
  shown: all.slice(0, MOST_OF_A_KIND),
  count: all.length,
});

/** A host that has just been added has not been tried yet. One that was seen and is `unknown` has lost its follower. */
const isSilent = ({ reachability, seenAt }: HostHealth): boolean =>
  reachability === "unreachable" || (reachability === "unknown" && seenAt !== null);

/** What is broken or waits for this reader: the first few of each kind. */
export async function needsAttention(
  grant: Grant<"server.read">,
  { ids, waits, mayBeMore }: Waiting,
): Promise<Attention> {
  const { count, containers } = await listProblems(grant, MOST_OF_A_KIND);
  return {
    hosts: firstOf((await listHostHealth(grant)).filter(isSilent)),
    problems: { shown: containers, count },
    runs: { shown: await listRunsById(firstOf(ids).shown), count: ids.length, mayBeMore },
    waits,
  };
}
