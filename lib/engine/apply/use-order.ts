import { reachable } from "@/lib/collections/graphs";
import { groupBy, remember } from "@/lib/collections/maps";
import { blockAddress } from "@/lib/config/addresses/address";
import { needsOf } from "@/lib/config/graph/graph";
import type { Graph } from "@/lib/config/graph/nodes";
import { creates, deletes, type Offered, type Offers } from "@/lib/engine/links/offers";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Stage } from "@/lib/engine/types";
import { fail } from "@/lib/hcl/diagnostic";
import { recordKey } from "@/lib/state/state";

type Edges = ReadonlyMap<string, ReadonlySet<string>>;

/** The order that follows from what objects use, whether or not their blocks refer to each other. */
export type UseOrder = Readonly<{
  /** By block: the blocks with an object that it uses, before or after the apply, and that is deleted. */
  uses: Edges;
  /** By block: the blocks whose writes its own wait for. Together with the references, these have no cycle. */
  waits: Edges;
  /** By block: the same among its own instances. */
  turns: ReadonlyMap<string, Stage["turns"]>;
  /** The keys of the objects that can go only once an update has let go of them. */
  released: ReadonlySet<string>;
}>;

const blockOf = ({ address }: ResourceChange): string => blockAddress(address);
const writes = (change: ResourceChange): boolean => creates(change) || change.action === "update";

function failCycle(graph: Graph, user: ResourceChange, used: ResourceChange): never {
  const detail =
    `${recordKey(user)} uses ${recordKey(used)}, so that must come first, but its block waits for ${blockOf(user)}. ` +
    "Remove the reference or the depends_on between them, or declare the two in blocks of their own.";
  fail(graph.get(blockOf(user))?.span, "Resources cannot be ordered", detail);
}

function writeOrder(graph: Graph, offers: Offers): Pick<UseOrder, "waits" | "turns"> {
  const [waits, turns] = [new Map<string, Set<string>>(), new Map<string, Record<string, string[]>>()];
  const awaited = (block: string): string[] => [
    ...needsOf(graph.get(block)!).map(({ address }) => address),
    ...(waits.get(block) ?? []),
  ];
  /** False if it would close a cycle. */
  function wait(user: ResourceChange, used: ResourceChange): boolean {
    const [block, other] = [blockOf(user), blockOf(used)];
    if (block === other) {
      const own = remember(turns, block, () => ({}));
      if (reachable([recordKey(used)], (key) => own[key] ?? []).has(recordKey(user))) return false;
      (own[recordKey(user)] ??= []).push(recordKey(used));
    } else if (!waits.get(block)?.has(other)) {
      if (reachable([other], awaited).has(block)) return false;
      remember(waits, block, () => new Set<string>()).add(other);
    }
    return true;
  }

  const known = new Map<string, Offered[]>();
  /** Where many instances declare one thing, one for each block is enough. */
  const writersOf = (name: string): Offered[] =>
    remember(known, name, () => {
      const all = offers.planned(name).filter(({ change }) => writes(change));
      return Array.from(groupBy(all, ({ change }) => blockOf(change)).values(), ([first]) => first);
    });
  const pairs = offers.changes.filter(writes).flatMap((user) =>
    offers.uses(user, user.after).flatMap(({ name, isOptional }) =>
      writersOf(name).flatMap(({ change: used, mayExist, restarts }) => {
        const isVital = !isOptional && (creates(used) ? !mayExist : restarts === true);
        return used === user ? [] : { user, used, isVital };
      }),
    ),
  );
  for (const { user, used } of pairs.filter(({ isVital }) => isVital))
    if (!wait(user, used)) failCycle(graph, user, used);
  for (const { user, used } of pairs.filter(({ isVital }) => !isVital)) wait(user, used);
  return { waits, turns };
}

/** Throws a DiagnosticError if an object could not be made before one that needs it. */
export function useOrder(graph: Graph, offers: Offers): UseOrder {
  const [uses, released] = [new Map<string, Set<string>>(), new Set<string>()];
  for (const user of offers.changes.filter((change) => writes(change) || deletes(change))) {
    for (const side of [user.before, user.after]) {
      for (const { name, isOptional } of offers.uses(user, side)) {
        for (const { change: used } of offers.removed(name)) {
          remember(uses, blockOf(user), () => new Set<string>()).add(blockOf(used));
          if (user.action === "update" && !isOptional && !offers.successorOf(used)) released.add(recordKey(used));
        }
      }
    }
  }
  return { uses, released, ...writeOrder(graph, offers) };
}
